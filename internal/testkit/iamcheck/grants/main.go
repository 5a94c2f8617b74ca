// Grants prints the statements of the provider's role and of the example boundary as JSON, with every parameter set.
package main

import (
	"encoding/json"
	"errors"
	"log"
	"os"

	"clusterform/internal/aws/iampolicy"
	"clusterform/internal/localcloud"
	"clusterform/internal/testkit/iamcheck"
)

func main() {
	// Without a required boundary the role has one more action, and with one it has one more condition.
	plain, plainErr := iamcheck.Provider(localcloud.Region, nil)
	full, fullErr := iamcheck.Provider(localcloud.Region, iamcheck.EveryParameter())
	boundary, boundaryErr := iamcheck.Boundary(localcloud.Region, nil)
	if err := errors.Join(plainErr, fullErr, boundaryErr); err != nil {
		log.Fatal(err)
	}
	if err := json.NewEncoder(os.Stdout).Encode(map[string][]iampolicy.Statement{
		"template.yaml": append(plain.Statements, full.Statements...), "examples/boundary.yaml": boundary.Statements,
	}); err != nil {
		log.Fatal(err)
	}
}
