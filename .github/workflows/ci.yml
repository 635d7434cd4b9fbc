name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  native:
    strategy:
      matrix:
        node: ['20.19', '22', '24']
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The runner has Postgres, Chrome and Compose. The tests fetch k6, but never call sudo.
      - run: sudo apt-get update && sudo apt-get install -y redis-server wrk prometheus nginx
      - run: .ci/run

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      # Nest 12's own Jest set-up needs Node 24.9 or later.
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          cache: npm
      - run: sudo apt-get update && sudo apt-get install -y redis-server
      - run: tools/check-packages

  compose:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: docker compose up --wait --scale catalog=2
      - run: docker compose exec -T control doorbuster lab celebrity --checks counts
      - name: Come back on the same data
        run: docker compose down && docker compose up --wait
      - run: docker compose exec -T control doorbuster audit
      - name: Serve through nginx, from gateways that start after it
        run: |
          export COMPOSE_FILE=docker-compose.yml:docker-compose.nginx.yml EDGE_CACHE=on
          docker compose down && docker compose up --wait
          docker compose up --wait --scale gateway=2
          docker stop "$(docker compose ps -q gateway | head -1)"
          curl -fsi --retry 3 http://127.0.0.1:8080/api/products/1 | grep -i x-edge-cache
          docker compose down
      - name: Bring up the observability profile
        run: |
          echo COMPOSE_PROFILES=observability >> .env
          echo OTEL_EXPORTER_OTLP_ENDPOINT=http://jaeger:4318 >> .env
          docker compose up --wait --scale catalog=2
      - name: See metrics through Grafana, its dashboards, and a trace
        timeout-minutes: 2
        run: |
          set -o pipefail
          shows() { until curl -fsg "$1" | jq -e "$2"; do sleep 2; done; }
          shows http://127.0.0.1:8080/api/products/1 .id
          shows 'http://127.0.0.1:3000/api/datasources/proxy/uid/prometheus/api/v1/query?query=up' \
            '[.data.result[] | select(.metric.service == "catalog" and .value[1] == "1")] | length == 2'
          shows 'http://127.0.0.1:3000/api/search?tag=doorbuster' 'length == 2'
          shows http://127.0.0.1:16686/api/v3/services '.services | index("gateway")'
      - if: failure()
        run: docker compose logs --tail 100
