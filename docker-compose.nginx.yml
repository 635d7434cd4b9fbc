# Puts nginx in front of the gateways, so that there can be several. See docs/front-door.md.
#   docker compose -f docker-compose.yml -f docker-compose.nginx.yml up --wait --scale gateway=3

services:
  nginx:
    image: nginx:1.28.0-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -c, /config/nginx.conf, -e, stderr, -g, daemon off;]
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    logging:
      driver: json-file
      options: { max-size: 2m, max-file: '2' }
    mem_limit: 768m
    ulimits: { nofile: 32768 }
    volumes:
      - ./infra/nginx/nginx.conf:/config/nginx.conf:ro,z
      - ./infra/nginx/listen.conf:/config/listen.conf:ro,z
      - ./infra/nginx/gateways.conf:/config/gateways.conf:ro,z
      # nginx.conf includes only the folder `on`.
      - ./infra/nginx/edge-cache.conf:/config/${EDGE_CACHE:-off}/edge-cache.conf:ro,z
    ports: ['${LISTEN_ADDRESS:-127.0.0.1}:${SHOP_PORT:-8080}:8080']
    networks:
      default:
        ipv4_address: &nginx-address 172.29.84.2
    depends_on:
      gateway: { condition: service_healthy }
    healthcheck:
      test: [CMD, wget, -Y, 'off', -qO, /dev/null, 'http://127.0.0.1:8080/readyz']
      start_period: 1m
      start_interval: 1s
      interval: 15s
      timeout: 5s

  gateway:
    ports: !reset []
    environment:
      TRUSTED_PROXIES: *nginx-address

# nginx has a fixed address, so that the gateways can trust only it. The other containers get theirs
# from ip_range.
networks:
  default:
    ipam:
      config: [{ subnet: 172.29.84.0/24, ip_range: 172.29.84.128/25, gateway: 172.29.84.1 }]
