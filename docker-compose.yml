# The whole shop: docker compose up --wait. See docs/running.md.

x-container: &container
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging:
    driver: json-file # Podman has no `local` driver.
    options: { max-size: 2m, max-file: '2' }

x-checks: &checks
  start_period: 10m # A first start seeds the catalog.
  start_interval: 1s
  interval: 15s
  timeout: 5s

# The `secrets` job builds this image, and every container but Postgres shares it. If they all built
# it, they would export the same layers at once, which can make BuildKit fail.
x-shop-image: &shop-image
  image: ${COMPOSE_PROJECT_NAME}-shop
  pull_policy: never

x-redis: &redis
  <<: [*container, *shop-image]
  command: [sh, -c, node infra/containers/dist/redis-node.js && exec redis-server /data/redis.conf]
  depends_on:
    secrets: { condition: service_completed_successfully }
  healthcheck:
    <<: *checks
    test: redis-cli ping | grep -q NOAUTH # It answers and requires a password.

x-cache: &cache
  <<: *redis
  mem_limit: 256m

x-state: &state
  <<: *redis
  mem_limit: 640m # A snapshot may need maxmemory twice.
  stop_grace_period: 20s # A primary waits up to 10 s for its replica, and then saves.

x-environment: &environment
  HOST: 0.0.0.0
  PORT: 8080
  RPC_PORT: 8081
  # The gateway and control serve metrics and operator routes here. It is never published.
  PRIVATE_HOST: 0.0.0.0
  PRIVATE_PORT: 8082
  # With a memory limit of 512 MB, Node would choose a semi-space of 1 MB and collect garbage
  # constantly.
  NODE_OPTIONS: --max-semi-space-size=16
  # Name look-ups may use half of these threads. With the default of 4, two slow ones delay all others.
  UV_THREADPOOL_SIZE: 64
  LOG_LEVEL: ${LOG_LEVEL:-}
  PRODUCT_COUNT: ${PRODUCT_COUNT:-}
  POSTGRES_POOL_SIZE: ${POSTGRES_POOL_SIZE:-}
  TRUSTED_PROXIES: ${TRUSTED_PROXIES:-}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
  OTEL_TRACES_SAMPLER: ${OTEL_TRACES_SAMPLER:-}
  OTEL_TRACES_SAMPLER_ARG: ${OTEL_TRACES_SAMPLER_ARG:-}

x-service: &service
  <<: [*container, *shop-image]
  mem_limit: 512m
  # Docker asks upstream servers for the name of a stopped container, and waits 4 s for each.
  dns_opt: ['timeout:1', 'attempts:1']
  environment: *environment
  depends_on:
    setup: { condition: service_completed_successfully }
  healthcheck:
    <<: *checks
    test: [CMD, curl, --fail, --silent, --noproxy, '*', 'http://127.0.0.1:8080/readyz']

x-observer: &observer
  <<: *container
  profiles: [observability]
  mem_limit: 512m

services:
  gateway:
    <<: *service
    command: node --max-semi-space-size=64 --env-file=/secrets/gateway/env apps/gateway/dist/main.js
    mem_limit: 768m
    volumes: [gateway-secrets:/secrets/gateway:ro]
    ports: ['${LISTEN_ADDRESS:-127.0.0.1}:${SHOP_PORT:-8080}:8080']

  auth:
    <<: *service
    command: node --env-file=/secrets/auth/env apps/auth/dist/main.js
    volumes: [auth-secrets:/secrets/auth:ro]

  catalog:
    <<: *service
    command: node --max-semi-space-size=64 --env-file=/secrets/catalog/env apps/catalog/dist/main.js
    mem_limit: 768m
    volumes: [catalog-secrets:/secrets/catalog:ro]

  checkout:
    <<: *service
    command: node --max-semi-space-size=64 --env-file=/secrets/checkout/env apps/checkout/dist/main.js
    mem_limit: 768m
    volumes: [checkout-secrets:/secrets/checkout:ro]

  checkout-worker:
    <<: *service
    command: node --env-file=/secrets/checkout/env apps/checkout/dist/worker.js
    volumes: [checkout-secrets:/secrets/checkout:ro]

  payment:
    <<: *service
    command: node --env-file=/secrets/payment/env apps/payment/dist/main.js
    volumes: [payment-secrets:/secrets/payment:ro]

  ranking:
    <<: *service
    command: node --env-file=/secrets/ranking/env apps/ranking/dist/main.js
    volumes: [ranking-secrets:/secrets/ranking:ro]

  notification:
    <<: *service
    command: node --env-file=/secrets/notification/env apps/notification/dist/main.js
    volumes: [notification-secrets:/secrets/notification:ro]

  # Runs the labs, with their k6 and their throwaway Redis. Nothing depends on it.
  control:
    <<: *service
    command: node --env-file=/secrets/control/env apps/control/dist/main.js
    volumes: [control-secrets:/secrets/control:ro, runs:/runs]
    ports: ['${LISTEN_ADDRESS:-127.0.0.1}:${CONTROL_PORT:-8090}:8080']
    mem_limit: 2g
    environment:
      <<: *environment
      SHOP_URL: http://127.0.0.1:${SHOP_PORT:-8080}
      CONTROL_URL: http://127.0.0.1:${CONTROL_PORT:-8090}
      LAB_RUNS_FOLDER: /runs
      K6_COMMAND: '["k6"]'
      REDIS_SERVER_COMMAND: '["redis-server"]'
      REDIS_CLI_COMMAND: '["redis-cli"]'

  # Two jobs that run at each `up`. `--wait` accepts that they exit only because others depend on
  # it.
  secrets:
    <<: [*container, *shop-image]
    build: { context: ., dockerfile: infra/Dockerfile }
    command: node infra/containers/dist/secrets.js
    restart: 'no'
    network_mode: none
    mem_limit: 256m
    volumes:
      - all-secrets:/secrets/all
      - setup-secrets:/secrets/setup
      - redis-secrets:/secrets/redis
      - postgres-secrets:/secrets/postgres
      - gateway-secrets:/secrets/gateway
      - auth-secrets:/secrets/auth
      - catalog-secrets:/secrets/catalog
      - checkout-secrets:/secrets/checkout
      - payment-secrets:/secrets/payment
      - ranking-secrets:/secrets/ranking
      - notification-secrets:/secrets/notification
      - control-secrets:/secrets/control

  setup:
    <<: [*container, *shop-image]
    command: node infra/containers/dist/setup.js
    restart: 'no'
    mem_limit: 256m
    volumes: [setup-secrets:/secrets/setup:ro, redis-secrets:/secrets/redis:ro]
    depends_on:
      postgres: &healthy { condition: service_healthy }
      cache-1: *healthy
      cache-2: *healthy
      cache-3: *healthy
      cache-4: *healthy
      state-1: *healthy
      state-2: *healthy
      state-3: *healthy
      state-4: *healthy
      state-5: *healthy
      state-6: *healthy
      state-7: *healthy
      state-8: *healthy

  postgres:
    <<: *container
    image: postgres:17.6-bookworm
    user: postgres
    command: postgres -c max_connections=300 -c shared_preload_libraries=pg_stat_statements
    mem_limit: 1g
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD_FILE: /secrets/postgres/password
    volumes: [postgres-secrets:/secrets/postgres:ro, postgres:/var/lib/postgresql/data]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      <<: *checks
      # Over TCP, because the image's first start runs a temporary server on the Unix socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  # Nodes 1 to 3 of each cluster start as primaries and node 4 as the spare. state-5 to state-8
  # start as their replicas.
  cache-1:
    <<: *cache
    hostname: cache-1
    volumes: [redis-secrets:/secrets/redis:ro, cache-1:/data]
  cache-2:
    <<: *cache
    hostname: cache-2
    volumes: [redis-secrets:/secrets/redis:ro, cache-2:/data]
  cache-3:
    <<: *cache
    hostname: cache-3
    volumes: [redis-secrets:/secrets/redis:ro, cache-3:/data]
  cache-4:
    <<: *cache
    hostname: cache-4
    volumes: [redis-secrets:/secrets/redis:ro, cache-4:/data]
  state-1:
    <<: *state
    hostname: state-1
    volumes: [redis-secrets:/secrets/redis:ro, state-1:/data]
  state-2:
    <<: *state
    hostname: state-2
    volumes: [redis-secrets:/secrets/redis:ro, state-2:/data]
  state-3:
    <<: *state
    hostname: state-3
    volumes: [redis-secrets:/secrets/redis:ro, state-3:/data]
  state-4:
    <<: *state
    hostname: state-4
    volumes: [redis-secrets:/secrets/redis:ro, state-4:/data]
  state-5:
    <<: *state
    hostname: state-5
    volumes: [redis-secrets:/secrets/redis:ro, state-5:/data]
  state-6:
    <<: *state
    hostname: state-6
    volumes: [redis-secrets:/secrets/redis:ro, state-6:/data]
  state-7:
    <<: *state
    hostname: state-7
    volumes: [redis-secrets:/secrets/redis:ro, state-7:/data]
  state-8:
    <<: *state
    hostname: state-8
    volumes: [redis-secrets:/secrets/redis:ro, state-8:/data]

  # None of these asks for a password, so they stay on loopback whatever LISTEN_ADDRESS is.
  prometheus:
    <<: *observer
    image: quay.io/prometheus/prometheus:v3.13.1
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.size=512MB
    volumes: ['./infra/prometheus:/etc/prometheus:ro,z', prometheus:/prometheus]
    ports: ['127.0.0.1:${PROMETHEUS_PORT:-9090}:9090']
    healthcheck:
      <<: *checks
      test: [CMD, wget, -Y, 'off', -qO, /dev/null, 'http://127.0.0.1:9090/-/ready']

  grafana:
    <<: *observer
    image: grafana/grafana:13.1.0
    environment:
      PROMETHEUS_URL: http://prometheus:9090
      DASHBOARDS_FOLDER: /doorbuster/dashboards
      GF_PATHS_PROVISIONING: /doorbuster/provisioning
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /doorbuster/dashboards/reads.json
      # Everybody is a viewer, and there is no admin with a well-known password.
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_AUTH_DISABLE_LOGIN_FORM: 'true'
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_SERVER_ENABLE_GZIP: 'false' # Before 13.1.5, it leaks memory.
    volumes: ['./infra/grafana:/doorbuster:ro,z']
    ports: ['127.0.0.1:${GRAFANA_PORT:-3000}:3000']
    healthcheck:
      <<: *checks
      test: [CMD, wget, -Y, 'off', -qO, /dev/null, 'http://127.0.0.1:3000/api/health']

  jaeger:
    <<: *observer
    image: quay.io/jaegertracing/jaeger:2.19.0
    # Traces are kept in memory, and the default of 100,000 could exceed the memory limit.
    command: --set=extensions.jaeger_storage.backends.some_storage.memory.max_traces=10000
    ports: ['127.0.0.1:${JAEGER_PORT:-16686}:16686']
    healthcheck:
      <<: *checks
      test: [CMD, wget, -Y, 'off', -qO, /dev/null, 'http://127.0.0.1:13133/status']

volumes:
  postgres:
  cache-1:
  cache-2:
  cache-3:
  cache-4:
  state-1:
  state-2:
  state-3:
  state-4:
  state-5:
  state-6:
  state-7:
  state-8:
  runs:
  prometheus:
  all-secrets:
  setup-secrets:
  redis-secrets:
  postgres-secrets:
  gateway-secrets:
  auth-secrets:
  catalog-secrets:
  checkout-secrets:
  payment-secrets:
  ranking-secrets:
  notification-secrets:
  control-secrets:
