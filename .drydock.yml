# The other tests need Docker, which a sandbox does not have.
setup: npm ci --ignore-scripts
refresh: node infra/build.mjs prisma
test: npm run test:offline
checks:
  lint: npm run lint
  types: npm run typecheck
paths:
  ask: [.ci/, prisma/migrations/]
