package main

import (
	"strings"

	"github.com/spf13/cobra"

	"clusterform/internal/release"
)

type releaseList struct {
	Releases []releaseSummary `json:"releases"`
}

type releaseSummary struct {
	Version string   `json:"version"`
	Default bool     `json:"default"`
	Newest  bool     `json:"newest"`
	Systems []string `json:"systems"`
}

func (a *app) releasesCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "releases",
		Short:             "List the ParallelCluster releases that are built in",
		Args:              takes(0, 0, "no arguments"),
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(*cobra.Command, []string) {
			var result releaseList
			for _, r := range release.All() {
				result.Releases = append(result.Releases, releaseSummary{r.Version, r == release.Default(), r == release.Newest(), r.Systems})
			}
			a.show(result, result.print)
		},
	}
}

func (l releaseList) print(p *printer) {
	rows := [][]string{{"RELEASE", "SYSTEMS"}}
	for _, each := range l.Releases {
		name := each.Version
		if each.Default {
			name += " (default)"
		}
		if each.Newest {
			name += " (newest)"
		}
		rows = append(rows, []string{name, strings.Join(each.Systems, ", ")})
	}
	p.table(rows)
}
