// Package sdk is Rote as a Go library. A Client runs Automations on this machine, and keeps what they learn,
// their Runs and their artifacts in a state folder. Given a Cluster, it does the same there.
package sdk

import (
	"io"
	"os"

	"rote.dev/rote/internal/manifest"
)

// Manifests are Automations, Scripts, Runs, Secrets and ConfigMaps, as kubectl apply takes them.
type Manifests = manifest.Set

// Load reads manifests from files, from the .yaml, .yml and .json files of folders, and from stdin for "-".
func Load(paths []string, stdin io.Reader) (*Manifests, error) {
	return verified(manifest.Load(paths, stdin))
}

// Parse reads manifests from memory. Errors call them by name.
func Parse(name, text string) (*Manifests, error) {
	return verified(manifest.Parse(name, text))
}

// Options configure a Client. The zero value gives the defaults.
type Options struct {
	// StateDir is the state folder. The default is rote, in the user's data folder.
	StateDir string
	// Cluster, if set, is where Runs are created, found and answered.
	Cluster *Cluster
}

// Client runs Automations. It is safe for concurrent use, and its Runs share one Chrome, each in a context of its own.
// The environment gives it Chrome (ROTE_CHROME, or else PATH) and the model (ROTE_MODEL, with the provider's key).
type Client struct {
	backend backend
	state   *state
	chrome  sharedChrome
	getenv  func(string) string
}

// New returns a Client. It writes nothing and starts nothing until that is needed. Close it when done.
func New(options Options) (*Client, error) {
	folder, err := newState(options.StateDir)
	if err != nil {
		return nil, asInputError(err)
	}
	c := &Client{state: folder, getenv: os.Getenv}
	if c.backend = (local{c}); options.Cluster != nil {
		if c.backend, err = newCluster(*options.Cluster); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Warm starts Chrome in the background, so that it is up by the time that a Run needs it.
func (c *Client) Warm() {
	if _, here := c.backend.(local); here {
		c.chrome.start()
	}
}

// Close ends Chrome, and with it any Run that is still under way.
func (c *Client) Close() error { return c.chrome.close() }
