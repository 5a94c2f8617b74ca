package properties

import (
	"fmt"

	"clusterform/internal/aws/s3object"
	"clusterform/internal/document"
)

// MemorySize is the function's memory in MB, which sets the limits on a new config. Zero is the smallest.
type MemorySize int

// The limits at the smallest size. They grow in proportion to it.
const (
	smallestMemory  = 128
	valuesLimit     = 100_000
	copySizeLimitMB = 3
)

func (m MemorySize) megabytes() int { return max(int(m), smallestMemory) }

func (m MemorySize) maxValues() int { return valuesLimit * m.megabytes() / smallestMemory }

func (m MemorySize) tooManyValues() error {
	return fmt.Errorf("the config has more than %d values, which is the limit with %d MB of memory: raise the provider's MemorySize, "+
		"or move long Slurm settings to a CustomSlurmSettingsIncludeFile", m.maxValues(), m.megabytes())
}

// checkCopies refuses a config whose copies, which are indented, would be too large to handle or to read back.
func (m MemorySize) checkCopies(doc *document.Node) error {
	limit := min(copySizeLimitMB<<20*m.megabytes()/smallestMemory, s3object.MaxSize)
	// Indentation alone can be a hundred times the config's size, so it is measured before anything is rendered.
	if doc.JSONSize() <= limit && len(doc.JSON()) <= limit {
		if yaml, err := doc.YAML(); err != nil || len(yaml) <= limit {
			return err
		}
	}
	remedy := "nest it less deeply, or shorten it"
	if limit < s3object.MaxSize {
		remedy += ", or raise the provider's MemorySize"
	}
	return fmt.Errorf("with indentation and escapes, a copy of the config would be larger than the limit of %d MB: %s", limit>>20, remedy)
}
