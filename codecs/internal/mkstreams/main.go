// Command mkstreams writes the byte-exact suite to testdata/suite. Run it from the repository's root whenever the
// encoder's choices change on purpose. With -release it also records streams for a format version, which then never
// change.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/gridpress/gridpress"
)

func main() {
	release := flag.String("release", "", "a new folder for the streams and the SHA-256 of what they decode to")
	flag.Parse()
	if *release != "" {
		// Making the folder fails where it exists, so released streams are never written again.
		check(os.Mkdir(*release, 0o755))
	}
	table := "name\ttype\torder\tshape\tlevel\tchecksum\tmodel\tcoder\trequire\n"
	sums := ""
	for _, c := range cases() {
		data, layout := c.input()
		blob, err := gridpress.AppendEncodeBytes(nil, data, layout, c.options)
		check(err)
		if c.inSuite {
			table += tableRow(c.name, layout, c.options)
			write("testdata/suite", c.name+".raw", data)
			write("testdata/suite", c.name+".gp", blob)
		}
		if *release != "" {
			check(gridpress.DecodeBytes(data, blob, 1))
			write(*release, c.name+".gp", blob)
			sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), c.name)
		}
	}
	write("testdata/suite", "cases.tsv", []byte(table))
	if *release != "" {
		write(*release, "decoded.sha256", []byte(sums))
	}
}

// tableRow returns a case's line of cases.tsv, with a dash for each empty column.
func tableRow(name string, layout gridpress.Layout, o gridpress.Options) string {
	order := "little"
	if layout.BigEndian {
		order = "big"
	}
	shape := strings.Trim(fmt.Sprint(layout.Shape), "[]")
	columns := []string{
		name, layout.Type.String(), order, shape,
		o.Level.String(), o.Checksum.String(), string(o.Model), string(o.Coder), o.Require,
	}
	for i, column := range columns {
		columns[i] = cmp.Or(column, "-")
	}
	return strings.Join(columns, "\t") + "\n"
}

func write(folder, name string, data []byte) {
	check(os.WriteFile(filepath.Join(folder, name), data, 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
