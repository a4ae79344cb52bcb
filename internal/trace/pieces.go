package trace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
)

// Artifact is one stored file of a Run.
type Artifact struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Artifacts are one Run's stored files, by their names under its prefix. An absent one is fs.ErrNotExist.
type Artifacts interface {
	List(ctx context.Context) ([]Artifact, error)
	// Open reads length bytes from offset, or with a length below 0 all that follow.
	Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
}

// PieceName names the part of an attempt's EventsFile or PicturesFile that starts at offset.
func PieceName(attempt int32, file string, offset int64) string {
	return fmt.Sprintf("attempts/%d/%s.%012d", attempt, file, offset)
}

var pieceName = regexp.MustCompile(`^attempts/([1-9]\d{0,8})/([^/]+)\.(\d{12})$`)

// ParsePiece undoes PieceName. It is false for any other name.
func ParsePiece(name string) (attempt int32, file string, offset int64, ok bool) {
	parts := pieceName.FindStringSubmatch(name)
	if parts == nil {
		return 0, "", 0, false
	}
	// The pattern bounds both numbers.
	number, _ := strconv.ParseInt(parts[1], 10, 32)
	offset, _ = strconv.ParseInt(parts[3], 10, 64)
	return int32(number), parts[2], offset, true
}

// piece is an artifact that holds a file's bytes from offset on.
type piece struct {
	Artifact
	offset int64
}

func (p piece) end() int64 { return p.offset + p.Size }

// shelf is what is stored of a Run's traces.
type shelf struct {
	whole map[string]piece
	// pieces are by attempt and file, in order.
	pieces map[int32]map[string][]piece
}

func shelve(listed []Artifact) shelf {
	s := shelf{whole: map[string]piece{}, pieces: map[int32]map[string][]piece{}}
	for _, artifact := range listed {
		attempt, file, offset, ok := ParsePiece(artifact.Name)
		if !ok {
			s.whole[artifact.Name] = piece{Artifact: artifact}
			continue
		}
		if s.pieces[attempt] == nil {
			s.pieces[attempt] = map[string][]piece{}
		}
		s.pieces[attempt][file] = append(s.pieces[attempt][file], piece{artifact, offset})
	}
	for _, files := range s.pieces {
		for _, pieces := range files {
			slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.offset, b.offset) })
		}
	}
	return s
}

// holding returns the piece that has a range of bytes.
func holding(pieces []piece, offset, size int64) (piece, bool) {
	i, exact := slices.BinarySearchFunc(pieces, offset, func(p piece, offset int64) int { return cmp.Compare(p.offset, offset) })
	if !exact {
		i--
	}
	if i < 0 || size > pieces[i].end()-offset {
		return piece{}, false
	}
	return pieces[i], true
}

// readRange returns at most length bytes. With an error, it returns those that came.
func readRange(ctx context.Context, artifacts Artifacts, name string, offset, length int64) ([]byte, error) {
	if length <= 0 {
		return nil, nil
	}
	body, err := artifacts.Open(ctx, name, offset, length)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(io.LimitReader(body, length))
}
