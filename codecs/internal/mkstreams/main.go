// Command mkstreams writes the byte-exact suite to testdata/suite. Run it from the repository's root whenever the
// encoder's choices change on purpose. With -release it also records streams for a format version, which then never change.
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
	release := flag.String("release", "", "a folder for the streams and the SHA-256 of what they decode to")
	flag.Parse()
	table, sums := "name\ttype\torder\tshape\tlevel\tchecksum\tmodel\tcoder\trequire\n", ""
	for _, c := range cases() {
		data, layout := c.input()
		blob, err := gridpress.AppendEncodeBytes(nil, data, layout, c.options)
		check(err)
		if !c.large {
			order, shape := map[bool]string{false: "little", true: "big"}[layout.BigEndian], strings.Trim(fmt.Sprint(layout.Shape), "[]")
			table += fmt.Sprintf("%s\t%v\t%s\t%s\t%v\t%v\t%s\t%s\t%s\n", c.name, layout.Type, order, cmp.Or(shape, "-"), c.options.Level,
				c.options.Checksum, cmp.Or(c.options.Model, "-"), cmp.Or(c.options.Coder, "-"), cmp.Or(c.options.Require, "-"))
			write("testdata/suite", c.name+".raw", data)
			write("testdata/suite", c.name+".gp", blob)
		}
		if *release != "" {
			check(gridpress.DecodeBytes(data, blob, 1))
			write(*release, c.name+".gp", blob)
			sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), c.name)
		}
	}
	if write("testdata/suite", "cases.tsv", []byte(table)); *release != "" {
		write(*release, "decoded.sha256", []byte(sums))
	}
}

func write(folder, name string, data []byte) {
	check(os.WriteFile(filepath.Join(folder, name), data, 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
