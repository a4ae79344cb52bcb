# Every target installs what it needs, or names it. `make help` lists them.
.DEFAULT_GOAL := help
.DELETE_ON_ERROR:

# One setting everywhere, so that tests, linters, binaries and images share one build cache.
export CGO_ENABLED := 0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PACKAGES ?= ./...
TESTFLAGS ?=

WITH := hack/with.sh
NPM := node_modules/.package-lock.json

##@ Try

.PHONY: demo
demo: build ## Run the sample Automation on this machine; needs no cluster and no key
	@$(WITH) chrome -- bin/rote demo

.PHONY: cluster-demo
cluster-demo: ## Run the sample Automation on a throwaway cluster, and leave it up
	@hack/cluster-demo.sh

.PHONY: cluster-down
cluster-down: ## Remove the throwaway cluster
	@hack/cluster.sh down

##@ Build

.PHONY: build
build: ## Write bin/rote
	@$(WITH) go
	go build -ldflags '-X rote.dev/rote/internal/cli.Version=$(VERSION)' -o bin/rote ./cmd/rote

.PHONY: images
images: ## Build the manager and runner images from the Dockerfile
	@hack/cluster.sh build manager runner

.PHONY: generate
generate: bin/controller-gen ## Write the deepcopy functions, the CRDs and the RBAC rules, and render the chart into config/
	@hack/generate.sh

##@ Check

.PHONY: test
test: $(NPM) ## Run the unit, Chrome and API server tests; PACKAGES and TESTFLAGS narrow them
	$(WITH) go chrome envtest weed node gitea pytest helm kubectl promtool xvfb -- go test -timeout 20m $(TESTFLAGS) $(PACKAGES)

.PHONY: e2e
e2e: ## Test the images and the chart on a throwaway cluster; KEEP_CLUSTER=1 leaves it up
	@hack/e2e.sh ./test/e2e ./test/lifecycle ./test/chaos -short $(TESTFLAGS)

.PHONY: chaos
chaos: ## Count a shop's orders while Runs, the manager and the bucket are killed; SEED=N repeats a plan
	@hack/e2e.sh ./test/chaos $(TESTFLAGS)

.PHONY: bench
bench: $(NPM) ## Time a replay against Playwright, the viewer's largest pages, and 1,000 schedules
	$(WITH) go chrome node envtest weed -- go test -run '^$$' -bench . -benchtime 1x -timeout 30m -p 1 ./test/bench ./internal/viewer ./controllers

.PHONY: bench-cluster
bench-cluster: $(NPM) ## Time warm and cold Runs against plain Jobs, and a batch of ACCOUNTS=300; BENCH=Start or Accounts picks one
	@MORE_IMAGE=playwright hack/e2e.sh ./test/bench -run '^$$' -bench 'Cluster$(BENCH)' -benchtime 1x -timeout 2h $(if $(ACCOUNTS),-accounts $(ACCOUNTS)) $(TESTFLAGS)

.PHONY: bench-fan-out
bench-fan-out: ## Measure the manager under fan-outs of 1,000 and 10,000 items; ITEMS=200,2000 changes the sizes
	$(WITH) go envtest weed -- go test ./test/scale -v -run '^$$' -bench . -benchtime 1x -timeout 4h $(if $(ITEMS),-items $(ITEMS))

.PHONY: lint lint-go lint-js lint-lua lint-python lint-shell lint-manifests
lint: lint-shell lint-lua lint-js lint-python lint-manifests lint-go ## Lint Go, JavaScript, Lua, Python, shell scripts, the chart and config/

lint-go: bin/golangci-lint
	bin/golangci-lint run --allow-serial-runners $(PACKAGES)

lint-js: $(NPM)
	npm run --silent lint

lint-lua:
	$(WITH) luacheck -- luacheck --quiet --config argocd/.luacheckrc argocd

lint-python:
	$(WITH) ruff -- ruff check --no-cache internal/export

lint-shell:
	$(WITH) shellcheck -- shellcheck --external-sources .ci/run hack/*.sh hack/cluster/*.sh

lint-manifests:
	$(WITH) helm -- helm lint --quiet --strict charts/rote --set seaweedfs.enabled=true
	$(WITH) helm -- helm lint --quiet --strict charts/rote --set s3.bucket=artifacts
	$(WITH) kubectl -- kubectl kustomize config/default >/dev/null
	$(WITH) kubectl -- kubectl kustomize config/samples >/dev/null

.PHONY: verify
verify: bin/controller-gen ## Fail if a generated file or a go.mod is out of date
	@hack/generate.sh --check
	go mod tidy -diff

.PHONY: help
help: ## List the targets
	@awk -F ':.*## ' '/^##@/ { printf "\n%s\n", substr($$0, 5) } /^[a-z0-9-]+:.*## / { printf "  %-14s%s\n", $$1, $$2 }' $(MAKEFILE_LIST)

bin/controller-gen: hack/tools/go.mod
	$(WITH) go -- go -C hack/tools build -o '$(CURDIR)/$@' sigs.k8s.io/controller-tools/cmd/controller-gen
	@touch $@

bin/golangci-lint: hack/tools/lint/go.mod
	$(WITH) go -- go -C hack/tools/lint build -o '$(CURDIR)/$@' github.com/golangci/golangci-lint/v2/cmd/golangci-lint
	@touch $@

$(NPM): package.json package-lock.json
	$(WITH) node -- npm ci --no-audit --no-fund
