services:
  house:
    build: .
    restart: unless-stopped
    stop_grace_period: 1m
    volumes:
      - data:/data
    # Lets a model server on this machine be named as http://host.docker.internal:PORT/v1.
    extra_hosts:
      - host.docker.internal:host-gateway
    logging:
      driver: local  # which rotates

volumes:
  data:
