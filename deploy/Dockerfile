# From the repository's root: docker build -f deploy/Dockerfile -t skillbot .
FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN npm ci && npm pack && mkdir /opt/skillbot \
  && tar -xzf skillbot-*.tgz -C /opt/skillbot --strip-components 1 \
  && npm prune --omit=dev --ignore-scripts && mv node_modules /opt/skillbot/

FROM node:24-slim
COPY --from=build /opt/skillbot /opt/skillbot
RUN chmod +x /opt/skillbot/dist/cli/main.js && ln -s /opt/skillbot/dist/cli/main.js /usr/local/bin/skillbot \
  && install -d -o node -g node /project /data /cache
USER 1000
WORKDIR /project
ENV SKILLBOT_DATA_DIR=/data SKILLBOT_CACHE_DIR=/cache HOST=0.0.0.0 PORT=3000
VOLUME /data
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["skillbot"]
CMD ["start"]
