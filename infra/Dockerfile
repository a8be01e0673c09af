# The image of the orchestrator and the workers. From the repository's root:
#   docker build --file infra/Dockerfile --tag drydock .
# The base is any Debian or Ubuntu with Node and npm.
ARG BASE=node:24-trixie-slim

FROM ${BASE} AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# The same files as in the npm package, which needs no other.
RUN mkdir /app && npm pack --loglevel=error --pack-destination /tmp \
 && tar --extract --file /tmp/drydock-*.tgz --strip-components 1 --directory /app

FROM ${BASE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends -o Dpkg::Use-Pty=0 \
      ca-certificates git git-lfs openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 7420 --create-home --home-dir /var/lib/drydock drydock \
 && ln -s /app/dist/cli/main.js /usr/local/bin/drydock
COPY --from=build /app /app

USER drydock
WORKDIR /var/lib/drydock
ENV NODE_ENV=production DRYDOCK_DATA_DIR=/var/lib/drydock DRYDOCK_HOST=0.0.0.0
EXPOSE 7420
# git leaves children behind, which tini reaps.
ENTRYPOINT ["tini", "--", "drydock"]
CMD ["orchestrator"]
