package template

import (
	"errors"

	"clusterform/internal/config"
)

// Compile returns a cluster's templates.
func Compile(Input) (Output, error) { return Output{}, errors.ErrUnsupported }

// NodeFiles returns the files that nodes read at boot.
func NodeFiles(Input) ([]File, error) { return nil, errors.ErrUnsupported }

// Replacements lists what an update would destroy.
func Replacements(*config.Cluster, Input) ([]Replacement, error) { return nil, errors.ErrUnsupported }
