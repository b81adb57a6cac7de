# docker build -f docker/Dockerfile -t semscene .

# Any Debian 12 image. It builds the program and gives it its libraries; nothing else of it is kept.
ARG BASE=debian:12-slim
# Supplies /bin/micromamba, which installs GCC 16 and CMake 4.4 from conda-forge.
ARG MICROMAMBA=mambaorg/micromamba:2.9.0

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS build
COPY --from=micromamba /bin/micromamba /usr/local/bin/
WORKDIR /src
COPY scripts/lib.sh scripts/toolchain.sh scripts/packages.txt scripts/
RUN bash -ec '. scripts/lib.sh; need_listed_packages packages.txt; need_packages curl; select_toolchain'
COPY . .
RUN scripts/run --version && docker/make-root build/release /image

FROM scratch
COPY --from=build /image /
LABEL org.opencontainers.image.title="semscene" \
      org.opencontainers.image.description="Scene classification by look, objects and their relations"
ENV PATH=/usr/bin SEMSCENE_LISTEN=0.0.0.0:50051 SEMSCENE_HTTP=0.0.0.0:8080
USER 65532:65532
WORKDIR /data
EXPOSE 50051 8080
HEALTHCHECK --interval=10s --timeout=3s --start-period=30s \
  CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["semscene"]
CMD ["serve"]
