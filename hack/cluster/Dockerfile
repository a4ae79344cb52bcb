# The images that the throwaway cluster needs beside Rote's own. All but portal and playwright stand in for
# public images where there is no engine to pull them.
ARG BASE=debian:bookworm-slim

FROM scratch AS portal
COPY rote /rote
USER 65532:65532
ENTRYPOINT ["/rote", "demo", "--serve", ":8080"]

# The host's toolchain and caches are mounted into the build. A module's folder is part of its
# key in the build cache, so the modules must be where the host has them.
FROM ${BASE} AS go
ARG MODULES
ENV PATH=/host/go/bin:/usr/bin:/bin GOCACHE=/host/cache GOMODCACHE=${MODULES} GOPROXY=off GOTOOLCHAIN=local

FROM ${BASE} AS pause
ENTRYPOINT ["sleep", "infinity"]

FROM ${BASE} AS seaweedfs
COPY weed /usr/bin/weed

# What the benchmark compares a runner with: the same image, with Node.js and Playwright.
FROM localhost/rote-runner:dev AS playwright
COPY node /usr/bin/node
COPY bench /bench
RUN ["node", "--version"]
