FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY nest-cli.json tsconfig.json ./
COPY apps apps
COPY libs libs
RUN npm run build && npm prune --omit=dev --no-audit --no-fund

# No PostgreSQL programs here: the image needs HOOKWRIGHT_DATABASE_URL.
FROM node:22-bookworm-slim
WORKDIR /app
ENV NODE_ENV=production HOOKWRIGHT_HOST=0.0.0.0
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY apps/cli/bin apps/cli/bin
COPY scripts/compose-secrets.js scripts/
# A new volume takes its owner from the folder that it is mounted on.
RUN install -d -o node -g node -m 700 /secrets \
  && chmod +x apps/cli/bin/hookwright.js \
  && ln -s /app/apps/cli/bin/hookwright.js /usr/local/bin/hookwright

# The user "node", by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.HOOKWRIGHT_PORT || 8080}/readyz`).then((answer) => process.exit(answer.ok ? 0 : 1))"]
ENTRYPOINT ["hookwright"]
CMD ["serve"]
