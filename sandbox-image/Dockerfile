# Drydock builds this by itself (infra/sandbox-image.ts), and then adds the agent as one small layer.
ARG BASE=debian:trixie-slim
FROM ${BASE} AS system

# A failed build is thrown away, so dpkg need not wait for the disk; and nobody reads manuals in here.
RUN printf '%s\n' force-unsafe-io 'path-exclude=/usr/share/man/*' 'path-exclude=/usr/share/doc/*' \
      'path-include=/usr/share/doc/*/copyright' > /etc/dpkg/dpkg.cfg.d/drydock \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o Dpkg::Use-Pty=0 \
      bash bsdutils ca-certificates curl g++ git inotify-tools make patchelf procps python3 ripgrep \
 && apt-get clean \
 && rm -rf /var/lib/apt/lists/*

# The kit, /opt/drydock, is all that a sandbox needs. It is copied whole into a repository's own image.
FROM system AS kit
ADD mise.tgz /tmp/mise
COPY certificates.pem worker-node /tmp/
COPY scripts /opt/drydock/bin
WORKDIR /opt/drydock

RUN mv /tmp/mise/package/bin/mise . \
 && cat /tmp/certificates.pem >> /etc/ssl/certs/ca-certificates.crt \
 && TOOLCHAINS=/opt/drydock LINKS=/opt/drydock/bin bash bin/install-toolchain nodejs 24

# Node's official build starts in half the time. If the worker's own is one that runs here, the agent gets it.
RUN if /tmp/worker-node -e 0; then mv /tmp/worker-node agent-node; else ln -s nodejs/bin/node agent-node; fi

# With their own loader and libraries, these run on any Linux.
RUN mkdir lib && programs="find git inotifywait rg script" && (cd /usr/bin && cp $programs /opt/drydock/bin) && cd bin \
 && ldd $programs | grep -o '/[^ ]* (' | tr -d '(' | sort -u | xargs cp --dereference --target-directory=../lib \
 && patchelf --set-interpreter /opt/drydock/lib/ld-* $programs \
 && patchelf --force-rpath --set-rpath /opt/drydock/lib $programs \
 && chmod 755 * && chmod -R go-w,a+rX ..

FROM system
COPY --from=kit /opt/drydock /opt/drydock
RUN /opt/drydock/bin/add-agent-user
ENV LANG=C.UTF-8

# No USER: the agent process starts as root and runs commands as `agent`, who thus cannot touch it.
