# From the root of the repository or of the installed package: docker build -f deploy/Dockerfile -t skillbot .
FROM node:24-slim AS build
WORKDIR /build
COPY . .
RUN sh deploy/install.sh /opt/skillbot

FROM node:24-slim
COPY --from=build /opt/skillbot /opt/skillbot
RUN ln -s /opt/skillbot/dist/cli/main.js /usr/local/bin/skillbot \
  && install -d -o node -g node /project /data /cache
USER 1000
WORKDIR /project
ENV SKILLBOT_DATA_DIR=/data SKILLBOT_CACHE_DIR=/cache HOST=0.0.0.0 PORT=3000
VOLUME /data
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:' + process.env.PORT + '/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]
ENTRYPOINT ["skillbot"]
CMD ["start"]
