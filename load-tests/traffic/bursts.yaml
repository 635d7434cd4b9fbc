# Push notifications send a wave at three products, each wave about as short as detection takes.
phases:
  - name: quiet
    duration: 2s
    rate: 40

  - name: waves
    duration: 12s
    rate: 40
    burst: 300 for 1s every 4s
    hot: 42, 77, 512
    share: 90%
