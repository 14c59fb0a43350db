# Two images from one file: `--target service` has no libtorch in it, and `--target trainer` has.
ARG BUILD_IMAGE=rust:1-bookworm
ARG RUN_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build-service
WORKDIR /source
COPY . .
RUN cargo build --release --locked -p tianyuan-service

FROM build-service AS build-trainer
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv
RUN python3 scripts/libtorch.py /opt/tianyuan/libtorch
RUN LIBTORCH=/opt/tianyuan/libtorch cargo build --release --locked --workspace

FROM ${RUN_IMAGE} AS service
COPY --from=build-service /source/target/release/tianyuan /usr/local/bin/
USER 65532:65532
ENV TIANYUAN_LISTEN=0.0.0.0:50051 TIANYUAN_METRICS=0.0.0.0:9464
EXPOSE 50051 9464
ENTRYPOINT ["tianyuan"]
CMD ["serve"]

FROM ${RUN_IMAGE} AS trainer
# The binary looks for libtorch where it was when it was built.
COPY --from=build-trainer /opt/tianyuan/conda/lib /opt/tianyuan/conda/lib
COPY --from=build-trainer /source/target/release/tianyuan-selfplay /usr/local/bin/
RUN install -d -o 65532 -g 65532 /runs
USER 65532:65532
ENV TIANYUAN_RUN=/runs/9x9 TIANYUAN_METRICS=0.0.0.0:9465
EXPOSE 9465
ENTRYPOINT ["tianyuan-selfplay"]
CMD ["train"]
