package release_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var versionLiteral = regexp.MustCompile("^[\"`]v?3\\.\\d+(\\.\\d*)?[\"`]$")

func isVersionLiteral(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return ok && versionLiteral.MatchString(literal.Value)
}

// isVersion recognises a literal, x.Version and x.Version().
func isVersion(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		e = call.Fun
	}
	selector, ok := e.(*ast.SelectorExpr)
	return ok && selector.Sel.Name == "Version" || isVersionLiteral(e)
}

// comparesVersions reports whether a node orders versions, or tests for a particular one. Asking whether two
// versions are the same is allowed.
func comparesVersions(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		switch node.Op {
		case token.EQL, token.NEQ:
			return isVersionLiteral(node.X) || isVersionLiteral(node.Y)
		case token.LSS, token.LEQ, token.GTR, token.GEQ:
			return isVersion(node.X) && isVersion(node.Y) || isVersionLiteral(node.X) || isVersionLiteral(node.Y)
		}
	case *ast.CaseClause:
		return slices.ContainsFunc(node.List, isVersionLiteral)
	case *ast.KeyValueExpr:
		return isVersionLiteral(node.Key)
	case *ast.CallExpr:
		function, ok := node.Fun.(*ast.SelectorExpr)
		if !ok {
			return false
		}
		switch function.Sel.Name {
		case "Compare", "Less":
			return slices.ContainsFunc(node.Args, isVersion)
		case "HasPrefix", "CutPrefix", "Contains", "EqualFold":
			return slices.ContainsFunc(node.Args, isVersionLiteral)
		}
	}
	return false
}

func comparisonsIn(t *testing.T, path string, source any) (places []string) {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(file) {
		if comparesVersions(node) {
			places = append(places, files.Position(node.Pos()).String())
		}
	}
	return places
}

func TestOnlyThisPackageComparesVersions(t *testing.T) {
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case filepath.ToSlash(path) == "../../internal/release" || entry.Name() == "node_modules":
			return fs.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			for _, place := range comparisonsIn(t, path, nil) {
				t.Errorf("%s compares versions: use a field of release.Release, or a release.Span", place)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAComparisonIsRecognised(t *testing.T) {
	for statement, want := range map[string]int{
		`_ = v == "3.16.0"`:                     1,
		`_ = r.Version >= "3.15"`:               1,
		`_ = a.Version() < b.Version`:           1,
		`_ = strings.HasPrefix(v, "3.14.")`:     1,
		`_ = semver.Compare(a.Version, b)`:      1,
		`_ = map[string]bool{"3.15.0": true}`:   1,
		`switch v { case "3.14.0", "3.14.1": }`: 1,
		`_ = a.Version == b.Version`:            0,
		`_ = r.Has(release.Since("3.15.0"))`:    0,
	} {
		if got := comparisonsIn(t, "sample.go", "package p; func _() {"+statement+"}"); len(got) != want {
			t.Errorf("%s: found %d comparisons, want %d", statement, len(got), want)
		}
	}
}
