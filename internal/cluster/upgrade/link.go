package upgrade

import (
	"strings"

	"clusterform/internal/document"
)

// linkCommand returns the AWS CLI command that makes a data repository association as the config described it.
func linkCommand(fileSystem string, link *document.Node) string {
	command := "aws fsx create-data-repository-association --file-system-id " + fileSystem +
		" --file-system-path " + quote(link.Get("FileSystemPath").Scalar()) +
		" --data-repository-path " + quote(link.Get("DataRepositoryPath").Scalar())
	if size := link.Get("ImportedFileChunkSize").Scalar(); size != "" {
		command += " --imported-file-chunk-size " + quote(size)
	}
	policies := document.NewMap()
	for _, key := range []string{"AutoImportPolicy", "AutoExportPolicy"} {
		if events := link.Get(key); len(events.Elements()) > 0 {
			policies.Set(key, document.NewMap(document.Field{Key: "Events", Value: events}))
		}
	}
	if len(policies.Fields) > 0 {
		command += " --s3 " + quote(string(policies.CompactJSON()))
	}
	return command
}

// quote makes text one word for a POSIX shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
