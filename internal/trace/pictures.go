package trace

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
)

// maxPicture is above the size of a JPEG of the largest viewport.
const maxPicture = 32 << 20

// indexPictures keeps the pictures whose bytes are stored.
func (t *Trace) indexPictures() {
	t.pictures = map[string]*Picture{}
	var all, absent int
	for _, e := range t.Events {
		if e.Kind != KindPicture {
			continue
		}
		all++
		if p := DataOf[Picture](e); p != nil && len(t.places(p)) > 0 {
			t.pictures[p.Name] = p
		} else {
			absent++
		}
	}
	switch {
	case absent > 0 && t.Version < Version:
		t.miss("A trace of version %d does not say where its pictures are; see %s.", t.Version, PicturesFile)
	case absent > 0:
		t.miss("%d of the %d pictures are not stored, or their archive is cut off.", absent, all)
	case all == 0 && slices.ContainsFunc(t.Events, func(e Event) bool { return e.Kind == KindStep }):
		t.miss("There is no picture: the attempt was over before a page had been drawn, or the page could not be masked.")
	}
}

// places returns the artifacts that should hold a picture.
func (t *Trace) places(p *Picture) (found []piece) {
	if p.Offset < 0 || p.Size <= 0 || p.Size > maxPicture {
		return nil
	}
	for _, archive := range t.archives {
		if held, ok := holding(archive, p.Offset, p.Size); ok {
			found = append(found, held)
		}
	}
	return found
}

// Picture returns a JPEG, of which it reads only the bytes. One that the trace does not have is fs.ErrNotExist.
func (t *Trace) Picture(ctx context.Context, name string) ([]byte, error) {
	p, err := t.pictures[name], fs.ErrNotExist
	if p == nil {
		return nil, fmt.Errorf("picture %.100q: %w", name, err)
	}
	for _, place := range t.places(p) {
		var jpeg []byte
		if jpeg, err = readRange(ctx, t.artifacts, place.Name, p.Offset-place.offset, p.Size); err != nil {
			continue
		}
		if crc32.ChecksumIEEE(jpeg) == p.CRC {
			return jpeg, nil
		}
		err = fmt.Errorf("its bytes in %s are corrupt", place.Name)
	}
	return nil, fmt.Errorf("picture %.100q: %w", name, err)
}
