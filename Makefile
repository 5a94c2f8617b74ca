# Flags for `go test`, such as -race or -short.
TESTFLAGS ?=
# Where `make package` expects its files to be uploaded. Without BUCKET its template names the zip by a relative path.
BUCKET ?=
PREFIX ?= clusterform

PACKAGE := build/package

.PHONY: test demo conformance bench package build-Function

test:
	AWS_EC2_METADATA_DISABLED=true go test -timeout 30m $(TESTFLAGS) ./...

demo:
	@go run ./cmd/clusterform simulate events/*.json

conformance:
	go run ./conformance

bench:
	go run ./conformance bench

# `sam build` calls this, by the function's logical id.
build-Function:
	$(if $(ARTIFACTS_DIR),,$(error set ARTIFACTS_DIR to the directory for the executable))
	CGO_ENABLED=0 GOOS=linux GOARCH=arm64 go build -trimpath -tags lambda.norpc -ldflags '-s -w' -o "$(ARTIFACTS_DIR)/bootstrap" ./lambda

# The zip is named after its content, since CloudFormation deploys new code only from a new key.
package:
	rm -rf $(PACKAGE)
	$(MAKE) build-Function ARTIFACTS_DIR=$(PACKAGE)
	cd $(PACKAGE) && zip="function-$$(cksum < bootstrap | tr ' ' -).zip" && zip -qmX "$$zip" bootstrap && \
		sed -e "s|CodeUri: \.$$|CodeUri: $(if $(BUCKET),s3://$(BUCKET)/$(PREFIX)/)$$zip|" \
			-e 's|BuildMethod: makefile|SkipBuild: true|' $(CURDIR)/template.yaml > template.yaml
	@echo "Wrote $(PACKAGE)/template.yaml and the function's zip."
	$(if $(BUCKET),@echo "Upload them with: aws s3 cp --recursive $(PACKAGE) s3://$(BUCKET)/$(PREFIX)/")
