# Drydock builds this by itself. By hand: npm run build && docker build -f sandbox-image/Dockerfile dist/sandbox
ARG BASE=debian:trixie-slim
FROM ${BASE}

# A failed build is thrown away, so dpkg need not wait for the disk; and nobody reads manuals in here.
RUN printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/man/*' 'path-exclude=/usr/share/doc/*' \
      'path-include=/usr/share/doc/*/copyright' > /etc/dpkg/dpkg.cfg.d/drydock \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o Dpkg::Use-Pty=0 \
      bash ca-certificates curl g++ git make nodejs npm passwd procps python3 ripgrep \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# Some bases already have a user 1000, who makes way.
RUN if taken=$(id -nu 1000 2>/dev/null); then userdel "$taken"; fi \
 && groupadd --non-unique --gid 1000 agent \
 && useradd --uid 1000 --gid 1000 --create-home --shell /bin/bash agent \
 && install -d -o 1000 -g 1000 -m 0755 /workspace /var/lib/drydock \
 && install -d -m 0755 /opt/drydock

ENV LANG=C.UTF-8

# No USER: the agent process starts as root and runs commands as `agent`, who thus cannot touch it.
# It comes last, so that a new agent rebuilds one small layer.
COPY agent.cjs /opt/drydock/agent.cjs
