// Package blobtest runs a real S3 server, SeaweedFS, for tests.
package blobtest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"k8s.io/apimachinery/pkg/util/wait"

	"rote.dev/rote/internal/blob"
)

// Server is a running S3 server with one bucket.
type Server struct {
	// Options name the bucket, with a prefix.
	Options blob.S3Options
	command *exec.Cmd
	dir     string
}

// Start starts the server, and puts its credentials in this process's environment. Call it from TestMain.
func Start() (*Server, error) {
	weed, err := exec.LookPath("weed")
	if err != nil {
		return nil, errors.New("weed is not on PATH; run the tests with make test")
	}
	dir, err := os.MkdirTemp("", "rote-s3-")
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "rote-test", "AWS_SECRET_ACCESS_KEY": "rote-test-secret", "AWS_SESSION_TOKEN": "", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	flags := []string{"s3.port", "s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc"}
	ports, portErr := freePorts(len(flags))
	log, logErr := os.Create(filepath.Join(dir, "log"))
	if err := errors.Join(err, portErr, logErr); err != nil {
		return nil, err
	}
	defer log.Close()
	args := []string{
		"-logtostderr", "server", "-dir=" + dir, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3", "-s3.port.iceberg=0", "-s3.iam=false",
		"-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32",
		"-filer.localSocket=" + filepath.Join(dir, "filer"), "-s3.localSocket=" + filepath.Join(dir, "s3"),
	}
	for i, flag := range flags {
		args = append(args, fmt.Sprintf("-%s=%d", flag, ports[i]))
	}
	s := &Server{
		Options: blob.S3Options{Bucket: "s3://artifacts/team", Endpoint: fmt.Sprintf("http://127.0.0.1:%d", ports[0]), Region: "us-east-1"},
		command: exec.Command(weed, args...), dir: dir,
	}
	s.command.Stderr, s.command.Dir = log, dir
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	if err := s.makeBucket(); err != nil {
		said, _ := os.ReadFile(log.Name())
		s.Stop()
		return nil, fmt.Errorf("the S3 server did not come up: %w\n%s", err, said[max(0, len(said)-2000):])
	}
	return s, nil
}

func (s *Server) makeBucket() error {
	ctx := context.Background()
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(s.Options.Region), config.WithRetryMaxAttempts(1))
	store, storeErr := blob.NewS3(ctx, s.Options)
	if err := errors.Join(err, storeErr); err != nil {
		return err
	}
	client := s3.NewFromConfig(cfg, func(o *s3.Options) { o.BaseEndpoint, o.UsePathStyle = &s.Options.Endpoint, true })
	_ = wait.PollUntilContextTimeout(ctx, 200*time.Millisecond, 90*time.Second, true, func(ctx context.Context) (bool, error) {
		_, _ = client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: new("artifacts")}) // Check tells whether it exists.
		// A new server takes one write, and then none until it has waited for other volume servers.
		if err = store.Check(ctx); err == nil {
			err = store.Check(ctx)
		}
		return err == nil, nil
	})
	return err
}

// Stop ends the server and removes its data.
func (s *Server) Stop() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
	_ = os.RemoveAll(s.dir)
}

func freePorts(n int) ([]int, error) {
	var ports []int
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // All stay open until the end, so that they differ.
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports, nil
}
