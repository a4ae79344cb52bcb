package blob

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
)

const (
	// MaxObjectSize is the most that S3 takes in one PUT.
	MaxObjectSize = 5 << 30
	checkTimeout  = 5 * time.Second
	checkKeyName  = "runs/.write-check"
)

// S3Options say where a bucket is. Credentials come from the AWS SDK's usual sources.
type S3Options struct {
	// Bucket is s3://name or s3://name/prefix.
	Bucket string
	// Endpoint is the address of a server other than AWS. It is addressed in path style.
	Endpoint string
	// Region defaults to the SDK's, then to us-east-1.
	Region string
}

// S3 is a Store in a bucket.
type S3 struct {
	client         *s3.Client
	bucket, prefix string
	server         string
}

// NewS3 returns the Store that the options name. It makes no request.
func NewS3(ctx context.Context, options S3Options) (*S3, error) {
	rest, ok := strings.CutPrefix(options.Bucket, "s3://")
	bucket, prefix, _ := strings.Cut(strings.TrimRight(rest, "/"), "/")
	if !ok || bucket == "" || (prefix != "" && checkKey(prefix) != nil) {
		return nil, fmt.Errorf("%q is not a bucket; write it as s3://name or s3://name/prefix", options.Bucket)
	}
	if prefix != "" {
		prefix += "/"
	}
	if u, err := url.Parse(options.Endpoint); options.Endpoint != "" && (err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https")) {
		return nil, fmt.Errorf("%q is not an S3 endpoint; write it as https://host or http://host:port", options.Endpoint)
	}
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(options.Region))
	if err != nil {
		return nil, fmt.Errorf("loading the AWS configuration: %w", err)
	}
	cfg.Region = cmp.Or(cfg.Region, "us-east-1")
	client := s3.NewFromConfig(cfg, func(o *s3.Options) {
		// Many S3 servers refuse the SDK's optional checksums, and a presigned PUT cannot know one.
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		if options.Endpoint != "" {
			o.BaseEndpoint, o.UsePathStyle = &options.Endpoint, true
		}
	})
	return &S3{client: client, bucket: bucket, prefix: prefix, server: cmp.Or(options.Endpoint, "AWS region "+cfg.Region)}, nil
}

func (s *S3) putInput(key string, size int64) (*s3.PutObjectInput, error) {
	if size < 0 || size > MaxObjectSize {
		return nil, fmt.Errorf("%s has %d bytes, and one object may have at most %d GiB", key, size, MaxObjectSize>>30)
	}
	return &s3.PutObjectInput{Bucket: &s.bucket, Key: new(s.prefix + key), ContentLength: &size, ContentType: new(contentType(key))}, checkKey(key)
}

// Put stores an object.
func (s *S3) Put(ctx context.Context, key string, body io.ReadSeeker, size int64) error {
	input, err := s.putInput(key, size)
	if err != nil {
		return err
	}
	input.Body = body
	if _, err := s.client.PutObject(ctx, input); err != nil {
		return s.explain(err)
	}
	return nil
}

// Create stores an object unless its key is taken. The loser of a race may get any error.
func (s *S3) Create(ctx context.Context, key string, content []byte) error {
	input, err := s.putInput(key, int64(len(content)))
	if err != nil {
		return err
	}
	input.Body, input.IfNoneMatch = bytes.NewReader(content), new("*")
	if _, err := s.client.PutObject(ctx, input); errorCode(err) == "PreconditionFailed" {
		return fmt.Errorf("%s: %w", s.URL(key), fs.ErrExist)
	} else if errorCode(err) == "NotImplemented" {
		return fmt.Errorf("bucket %s: %w", s.URL(""), ErrOverwrites)
	} else if err != nil {
		return s.explain(err)
	}
	return nil
}

// PresignPut returns the address and headers with which anyone can, for a while, store an object of this key and size.
func (s *S3) PresignPut(ctx context.Context, key string, size int64, lifetime time.Duration) (string, http.Header, error) {
	input, err := s.putInput(key, size)
	if err != nil {
		return "", nil, err
	}
	request, err := s3.NewPresignClient(s.client).PresignPutObject(ctx, input, s3.WithPresignExpires(lifetime))
	if err != nil {
		return "", nil, s.explain(err)
	}
	return request.URL, request.SignedHeader, nil
}

// Get opens an object.
func (s *S3) Get(ctx context.Context, key string) (io.ReadCloser, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	return s.get(ctx, key, nil)
}

// Size returns the size of an object. It asks once, and briefly, since a controller waits for it.
func (s *S3) Size(ctx context.Context, key string) (int64, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	object, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &s.bucket, Key: new(s.prefix + key)}, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} })
	switch code := errorCode(err); {
	case code == "NotFound" || code == "NoSuchKey":
		return 0, fmt.Errorf("%s: %w", s.URL(key), fs.ErrNotExist)
	case code == "Forbidden":
		// S3 says the same of an absent object to one who may not list the bucket.
		return 0, fmt.Errorf("%s is absent, or the credentials lack s3:GetObject on it", s.URL(key))
	case err != nil:
		return 0, s.explain(err)
	}
	return aws.ToInt64(object.ContentLength), nil
}

// PresignGet returns the address at which anyone can, for a while, read the object of this key.
func (s *S3) PresignGet(ctx context.Context, key string, lifetime time.Duration) (string, error) {
	if err := checkKey(key); err != nil {
		return "", err
	}
	request, err := s3.NewPresignClient(s.client).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: &s.bucket, Key: new(s.prefix + key)}, s3.WithPresignExpires(lifetime))
	if err != nil {
		return "", s.explain(err)
	}
	return request.URL, nil
}

// URL returns an s3: address, with the key unescaped, as the aws command takes it.
func (s *S3) URL(key string) string { return "s3://" + s.bucket + "/" + s.prefix + key }

// Check stores a tiny object, since only a write shows that writes work.
func (s *S3) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	const text = "Rote writes this object to check that it can store artifacts.\n"
	input, err := s.putInput(checkKeyName, int64(len(text)))
	if err != nil {
		return err
	}
	input.Body = strings.NewReader(text)
	if _, err := s.client.PutObject(ctx, input, func(o *s3.Options) { o.Retryer = aws.NopRetryer{} }); err != nil {
		return s.explain(err)
	}
	return nil
}

func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// explain words an error without its request id, so that the same fault always reads the same.
func (s *S3) explain(err error) error {
	var cause string
	switch code := errorCode(err); code {
	case "NoSuchBucket":
		cause = "it does not exist; create it, or correct its name"
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken":
		cause = "the credentials were refused (" + code + "); correct AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
	case "AccessDenied":
		cause = "access was denied; allow the credentials s3:PutObject, s3:GetObject and s3:ListBucket on it"
	case "PermanentRedirect", "AuthorizationHeaderMalformed":
		cause = "it is in another region (" + code + "); correct the region"
	case "":
		if strings.Contains(err.Error(), "get identity") || strings.Contains(err.Error(), "credentials") {
			cause = "no credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or set up workload identity"
			break
		}
		for errors.Unwrap(err) != nil {
			err = errors.Unwrap(err)
		}
		return fmt.Errorf("bucket %s at %s: the server cannot be reached (%w); check the endpoint and the network", s.URL(""), s.server, err)
	default:
		cause = "the server answered " + code + "; see its log"
	}
	return fmt.Errorf("bucket %s at %s: %s", s.URL(""), s.server, cause)
}
