# Gives each service an image of its own, and rebuilds it after an edit to its code.
#   docker compose -f docker-compose.yml -f docker-compose.watch.yml watch

x-own-image: &own-image
  build: { context: ., dockerfile: infra/Dockerfile }

# The patterns of .dockerignore do not reach these paths, so they are repeated.
x-watch:
  - &rebuild { action: rebuild, ignore: ['**/node_modules', '**/dist', '**/*.test.ts'] }
  - &libs { <<: *rebuild, path: libs }
  - &packages { action: rebuild, path: package-lock.json }

services:
  gateway:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-gateway
    develop:
      watch:
        [
          *libs,
          *packages,
          { <<: *rebuild, path: apps/gateway },
          { <<: *rebuild, path: apps/storefront },
        ]

  auth:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-auth
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/auth }]

  catalog:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-catalog
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/catalog }]

  checkout:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-checkout
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/checkout }]

  checkout-worker:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-checkout-worker
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/checkout }]

  payment:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-payment
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/payment }]

  ranking:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-ranking
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/ranking }]

  notification:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-notification
    develop:
      watch: [*libs, *packages, { <<: *rebuild, path: apps/notification }]

  control:
    <<: *own-image
    image: ${COMPOSE_PROJECT_NAME}-control
    develop:
      watch:
        [
          *libs,
          *packages,
          { <<: *rebuild, path: apps/control },
          { <<: *rebuild, path: apps/control-room },
          { <<: *rebuild, path: apps/cli },
          { <<: *rebuild, path: load-tests },
        ]
