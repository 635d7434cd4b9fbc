# A live stream shows one product after another, so the hot key keeps moving to another shard.
products: 500
zipf: 0.5
phases:
  - name: the stream
    duration: 12s
    rate: 200
    hot: 42, 77, 314, 1001
    share: 80%
    move: every 3s
