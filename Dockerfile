# docker build --target manager -t localhost/rote-manager .
# docker build --target runner -t localhost/rote-runner .
ARG GO_IMAGE=golang:1.26-bookworm
ARG MANAGER_BASE=scratch
ARG RUNNER_BASE=debian:bookworm-slim

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -ldflags '-s -w' -o /out/ ./cmd/manager ./cmd/runner

FROM ${MANAGER_BASE} AS manager
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]

FROM ${RUNNER_BASE} AS browser
# The fonts cover Latin, Greek, Cyrillic, Arabic, Hebrew, Chinese, Japanese, Korean and emoji.
# Chrome draws with its own SwiftShader, so Mesa's drivers and their compiler, 160 MB, are left out.
RUN printf 'path-exclude=/usr/lib/*/%s\n' 'dri/*' 'libLLVM*' 'libz3*' >/etc/dpkg/dpkg.cfg.d/no-mesa && \
    apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      ca-certificates chromium-headless-shell tini tzdata \
      fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei && \
    apt-get clean && rm -rf /var/lib/apt/lists/* && \
    useradd --uid 65532 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin rote

FROM browser AS runner
COPY --from=build /out/runner /runner
ENV HOME=/tmp ROTE_CHROME=/usr/bin/chromium-headless-shell
USER 65532:65532
# tini reaps the processes that Chrome leaves behind.
ENTRYPOINT ["tini", "--", "/runner"]
