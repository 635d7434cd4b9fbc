# One image for the services, the jobs and the Redis nodes. Its build context is the repository.

FROM node:22.22.0-bookworm-slim AS base
WORKDIR /app

# Only the package files, so that an edit to the code installs nothing again.
FROM base AS manifests
COPY . .
RUN find . -type f ! -name 'package*.json' ! -name .npmrc -delete && find . -type d -empty -delete

FROM base AS packages
COPY --from=manifests /app .
RUN npm ci --omit=dev --ignore-scripts

FROM base AS build
COPY --from=manifests /app .
RUN npm ci --ignore-scripts
COPY . .
# The chmod is for a checkout that only its owner can read.
RUN npm run build && rm -rf node_modules && chmod -R a+rX .

FROM base
# Debian's Redis, beside Node: a Redis node's entry point needs both, and so do the labs.
RUN apt-get update \
  && apt-get install -y --no-install-recommends redis-server curl \
  && rm -rf /var/lib/apt/lists/*
COPY --from=grafana/k6:1.2.3 /usr/bin/k6 bin/k6
RUN printf '#!/bin/sh\nexec node --env-file=/secrets/control/env /app/apps/cli/dist/main.js "$@"\n' \
  > bin/doorbuster && chmod 755 bin/doorbuster
# A new volume takes its owner from the folder that it is mounted on.
RUN mkdir /secrets && cd /secrets && install -d -o 1000 -g 1000 /data /runs \
  all setup redis postgres gateway auth catalog checkout payment ranking notification control
COPY --from=packages /app .
COPY --from=build /app .
ENV NODE_ENV=production PATH=/app/bin:$PATH
USER 1000:1000
