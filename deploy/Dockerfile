# Three images from one file. Only `--target trainer` has libtorch in it; `service` and `engine` do not.
ARG BUILD_IMAGE=rust:1-bookworm
ARG RUN_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
# Anything but "false" builds no more than that image needs, and fetches no libtorch.
ARG SERVICE_ONLY=false
ARG ENGINE_ONLY=false
WORKDIR /source
COPY scripts/libtorch.py scripts/
RUN if [ "$SERVICE_ONLY" = false ] && [ "$ENGINE_ONLY" = false ]; then \
        python3 -c 'import ensurepip' 2>/dev/null \
            || { apt-get update && apt-get install -y --no-install-recommends python3-venv; } \
        && python3 scripts/libtorch.py .tools/libtorch; \
    fi
COPY . .
RUN set -e; \
    if [ "$SERVICE_ONLY" != false ]; then exec cargo build --release --locked; fi; \
    cargo build --release --locked --workspace --no-default-features --features tianyuan-service/games; \
    cp target/release/tianyuan-selfplay /engine; \
    if [ "$ENGINE_ONLY" = false ]; then cargo build --release --locked --workspace; fi

FROM ${RUN_IMAGE} AS base
# For a database or an S3 store that is reached over TLS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# The other images have it too, for `tianyuan health`.
COPY --from=build /source/target/release/tianyuan /usr/local/bin/
RUN install -d -o 65532 -g 65532 /data
WORKDIR /data
USER 65532:65532

FROM base AS service
ENV TIANYUAN_LISTEN=0.0.0.0:50051 TIANYUAN_METRICS=0.0.0.0:9464
EXPOSE 50051 9464
ENTRYPOINT ["tianyuan"]
CMD ["serve"]

FROM base AS engine
ENV TIANYUAN_LISTEN=0.0.0.0:50052 TIANYUAN_METRICS=0.0.0.0:9465
EXPOSE 50052 9465
ENTRYPOINT ["tianyuan-selfplay"]
CMD ["serve"]
COPY --from=build /engine /usr/local/bin/tianyuan-selfplay

FROM base AS trainer
ENV TIANYUAN_LISTEN=0.0.0.0:50052 TIANYUAN_METRICS=0.0.0.0:9465 TIANYUAN_RUN=/data/9x9 \
    LD_LIBRARY_PATH=/opt/libtorch
EXPOSE 50052 9465
ENTRYPOINT ["tianyuan-selfplay"]
CMD ["train"]
COPY --from=build /source/.tools/libtorch/lib /opt/libtorch
COPY --from=build /source/target/release/tianyuan-selfplay /usr/local/bin/
