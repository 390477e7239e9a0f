package ncfile

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// An annex is a run of bytes inside an HDF5 file that belongs to no object, so that no reader shows it. HDF5 counts
// the space as used, which keeps it safe from programs that change the file in place. Programs that copy the file
// leave it out, but carry over the attribute that says where it was.

// annexAttribute is the global attribute that locates the annex. Readers and writers keep it out of the Dataset.
const (
	annexAttribute = "gridpress_source_record"
	annexFormat    = "%d bytes at %d"
)

// WriteAnnex stores the file's one annex.
func (w *HDF5Writer) WriteAnnex(annex *io.SectionReader) error {
	var s session
	s.flushFile(w.id) // After this, the library's idea of where the file ends is the file system's.
	offset := s.endOfFile(w.id)
	s.extendFile(w.id, annex.Size())
	if s.err != nil {
		return s.err
	}
	file, err := os.OpenFile(w.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = io.CopyN(io.NewOffsetWriter(file, offset), io.NewSectionReader(annex, 0, annex.Size()), annex.Size())
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return w.AddGlobal(TextAttribute(annexAttribute, fmt.Sprintf(annexFormat, annex.Size(), offset)))
}

func (r *hdf5Reader) findAnnex(fileSize int64) {
	var size, offset int64
	_, err := fmt.Sscanf(r.found.Root().Text(annexAttribute), annexFormat, &size, &offset)
	if err == nil && offset >= 0 && size >= 0 && size <= fileSize-offset {
		r.found.Annex = io.NewSectionReader(r.file, offset, size)
	}
}
