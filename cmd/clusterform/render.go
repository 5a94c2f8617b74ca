package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/spf13/cobra"

	"clusterform/internal/builder/builtin"
	"clusterform/internal/clock"
	"clusterform/internal/localcloud"
)

type renderOptions struct {
	cluster, directory string
	offline            bool
}

func (a *app) renderCommand() *cobra.Command {
	var options renderOptions
	command := &cobra.Command{
		Use:               "render FILE",
		Short:             "Write the templates and node files that a config compiles to",
		Example:           "  clusterform render --offline --dir rendered cluster.yaml",
		Args:              takes(1, 1, "one config file"),
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			return a.render(command.Context(), args[0], options)
		},
	}
	command.Flags().StringVar(&options.cluster, "cluster", anyName, "the cluster's name")
	command.Flags().StringVar(&options.directory, "dir", "rendered", "the directory to write to")
	command.Flags().BoolVar(&options.offline, "offline", false, "make up the AMI, VPC and other facts, in place of asking AWS")
	cobra.CheckErr(command.MarkFlagDirname("dir"))
	return command
}

func (a *app) render(ctx context.Context, path string, options renderOptions) error {
	f, _, err := readConfig(ctx, path)
	if err != nil {
		return err
	}
	region, err := a.regionFor(f)
	if err != nil {
		return err
	}
	var files map[string][]byte
	if options.offline {
		files, err = compileOffline(ctx, region, options.cluster, f)
	} else if cfg, unreachable := a.connect(ctx, region); unreachable != nil {
		err = fmt.Errorf("%w\nWith --offline, facts about the account are made up", unreachable)
	} else {
		files, err = compile(ctx, cfg, options.cluster, f)
	}
	if err != nil {
		return err
	}
	written, err := writeFiles(options.directory, files)
	if err != nil {
		return misuse("%w", err)
	}
	for _, path := range staleTemplates(options.directory, written) {
		a.log.line("%s %s is not part of this render; remove it, or use an empty directory", yellow.of("Warning:"), path)
	}
	a.show(map[string][]string{"files": written}, func(p *printer) {
		for _, path := range written {
			p.line("%s", path)
		}
	})
	return nil
}

// compile returns the files of a new cluster, or findings if the compiler refuses its config.
func compile(ctx context.Context, cfg aws.Config, name string, f *file) (map[string][]byte, error) {
	request, err := newRequest(ctx, cfg, cmp.Or(name, anyName), f)
	if err != nil {
		return nil, err
	}
	files, err := builtin.New(cfg, builtin.Options{}).Render(ctx, request)
	return files, f.locate(err)
}

// compileOffline takes the facts from the local cloud.
func compileOffline(ctx context.Context, region, name string, f *file) (map[string][]byte, error) {
	cloud := localcloud.New(clock.System{})
	defer cloud.Close()
	cfg := cloud.Config()
	cfg.Region = cmp.Or(region, cfg.Region)
	return compile(ctx, cfg, name, f)
}

// staleTemplates returns what an earlier render left. A template's name holds its hash, so a changed one is not overwritten.
func staleTemplates(directory string, written []string) (stale []string) {
	for _, folder := range []string{"assets", "templates"} {
		entries, _ := os.ReadDir(filepath.Join(directory, folder))
		for _, entry := range entries {
			if path := filepath.Join(directory, folder, entry.Name()); !slices.Contains(written, path) {
				stale = append(stale, path)
			}
		}
	}
	return stale
}

// writeFiles keeps the files private, since they hold custom actions' Args. It returns their paths.
func writeFiles(directory string, files map[string][]byte) ([]string, error) {
	var written []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(directory, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, files[name], 0o600); err != nil {
			return nil, err
		}
		written = append(written, path)
	}
	return written, nil
}
