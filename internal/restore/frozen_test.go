package restore

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gridpress/gridpress/internal/ncfile"
)

func TestFrozenFilesGiveTheirSources(t *testing.T) {
	needLibraries(t)
	const folder = "../../testdata/restore"
	used := map[Recipe]bool{}
	filters := map[int]bool{}
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(folder, "sources.sha256"))))) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		d := must(ncfile.OpenHDF5(filepath.Join(folder, name)))
		defer d.Close()
		record := must(Open(d))
		digest := sha256.New()
		err := record.Rebuild(digest, d, Options{})
		if err != nil || hex.EncodeToString(digest.Sum(nil)) != want {
			t.Errorf("%s does not give its source: %v", name, err)
		}
		check(record.eachSegment(d, func(pieces []piece) error {
			for _, p := range pieces[:len(pieces)-1] {
				used[p.extent.Recipe] = true
				if p.extent.Recipe != Chunk {
					continue
				}
				for _, f := range must(decodeChunkParams(p.extent)).filters {
					filters[f.id] = true
				}
			}
			return nil
		}))
	}
	if !used[Plain] || !used[Records] || len(filters) < 4 {
		t.Errorf("the files use only the recipes %v and the filters %v", used, filters)
	}
}
