package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func goOutput(t *testing.T, arguments ...string) []byte {
	t.Helper()
	output, err := exec.Command("go", arguments...).Output()
	if err != nil {
		t.Fatal(err)
	}
	return output
}

func TestNoticesBesideAndAboveAPackageAreFound(t *testing.T) {
	text, err := notices(bytes.NewReader(goOutput(t, "list", "-deps", "-json", "../../cmd/gridpress")))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"standard library: LICENSE ====\n\nCopyright 2009 The Go Authors",
		"gridpress: LICENSE ====",
		"gridpress: grib2/internal/names/NOTICE ====",
		": zstd/internal/xxhash/LICENSE.txt ====",
		": LICENSE-SIL ====",
		": licenses/ftl.txt ====",
	} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("%q is missing", want)
		}
	}
	goRoot := strings.TrimSpace(string(goOutput(t, "env", "GOROOT")))
	if licence, err := os.ReadFile(filepath.Join(goRoot, "LICENSE")); err == nil && !bytes.Contains(text, licence) {
		t.Errorf("the licence of %s is no longer that of Go", goLicencePackage)
	}
}

func TestAMissingLicenceOrListFailsTheBuild(t *testing.T) {
	unlicensed := fmt.Sprintf(`{"Dir": %[1]q, "Module": {"Path": "example.org/m", "Dir": %[1]q}}`, t.TempDir())
	for list, want := range map[string]string{unlicensed: "example.org/m has no licence", "": "no packages"} {
		if _, err := notices(strings.NewReader(list)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
