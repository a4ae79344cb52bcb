package blob

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// Entry is an object with its age.
type Entry struct {
	Object
	Modified time.Time
}

// Walk yields the objects under a prefix in the order of their keys, and holds one page at a time. An error ends it.
func (s *S3) Walk(ctx context.Context, prefix string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := checkPrefix(prefix); err != nil {
			yield(Entry{}, err)
			return
		}
		pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: &s.bucket, Prefix: new(s.prefix + prefix)},
			func(o *s3.ListObjectsV2PaginatorOptions) { o.StopOnDuplicateToken = true })
		for pages.HasMorePages() {
			limited, cancel := context.WithTimeout(ctx, sweepTimeout)
			page, err := pages.NextPage(limited)
			if cancel(); err != nil {
				yield(Entry{}, s.explain(err))
				return
			}
			for _, object := range page.Contents {
				// Some servers and consoles make objects that stand for folders.
				name, under := strings.CutPrefix(aws.ToString(object.Key), s.prefix+prefix)
				if under && checkKey(name) == nil && !yield(Entry{Object{name, aws.ToInt64(object.Size)}, aws.ToTime(object.LastModified)}, nil) {
					return
				}
			}
		}
	}
}

// sweepTimeout bounds one request of a sweep, which as a whole may take hours.
const sweepTimeout = time.Minute

// Delete removes an object, if it is there. It takes one at a time, since servers disagree on the checksum of a batch.
func (s *S3) Delete(ctx context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sweepTimeout)
	defer cancel()
	switch _, err := s.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &s.bucket, Key: new(s.prefix + key)}); {
	case err == nil, errorCode(err) == "NoSuchKey":
		return nil
	case errorCode(err) == "AccessDenied":
		return fmt.Errorf("%s cannot be deleted; allow the credentials s3:DeleteObject on it", s.URL(key))
	default:
		return s.explain(err)
	}
}
