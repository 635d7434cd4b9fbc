# A product goes on sale: the crowd builds, some of it buys, and the price keeps changing.
phases:
  - name: before the doors open
    duration: 2s
    rate: 50

  - name: the crowd builds
    duration: 4s
    rate: 50 to 200
    hot: 42
    share: 60%

  - name: the sale
    duration: 6s
    rate: 200
    hot: 42
    share: 80%
    mix:
      browse: 89%
      buy: 10%
      reprice: 1%
