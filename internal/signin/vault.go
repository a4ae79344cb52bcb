// Package signin is the Host's side of signing in: it makes one-time codes, keeps profiles, and
// remembers refused passwords. All that it stores is encrypted, or named by a keyed hash.
package signin

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"rote.dev/rote/internal/blob"
	"rote.dev/rote/internal/protocol"
)

const (
	keyBytes = 32
	// version is that of every stored format. It is also part of each object's name.
	version        = "v1"
	maxObjectBytes = 2 * protocol.MaxProfileBytes
)

// Vault is a store, with the key to what is kept there for signing in.
type Vault struct {
	store  blob.Store
	naming []byte
	cipher cipher.AEAD
}

// NewKey returns a random key, as text.
func NewKey() []byte {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // It never fails.
	return hex.AppendEncode(nil, key)
}

// Open returns the Vault of a key that NewKey made.
func Open(store blob.Store, text []byte) (*Vault, error) {
	key, err := hex.AppendDecode(nil, bytes.TrimSpace(text))
	if err != nil || len(key) != keyBytes {
		return nil, fmt.Errorf("the key must be %d hex digits", 2*keyBytes)
	}
	block, err := aes.NewCipher(mac(key, "sealing"))
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &Vault{store: store, naming: mac(key, "naming"), cipher: sealer}, err
}

func mac(key []byte, parts ...any) []byte {
	h := hmac.New(sha256.New, key)
	_ = json.NewEncoder(h).Encode(parts) // They are all plain data.
	return h.Sum(nil)
}

// name stands for its parts. Without the key, no guess at them can be tested.
func (v *Vault) name(parts ...any) string { return hex.EncodeToString(mac(v.naming, parts...)) }

// seal encrypts a value so that it opens only for the same place.
func (v *Vault) seal(place string, value any) []byte {
	plain, _ := json.Marshal(value) // It is plain data.
	return v.cipher.Seal([]byte(version), nil, plain, []byte(place))
}

// ErrUnreadable is the error for what is damaged, or was sealed with another key or for another place.
var ErrUnreadable = errors.New("it is damaged, or of another key or version")

func (v *Vault) unseal(place string, sealed []byte, value any) error {
	sealed, known := bytes.CutPrefix(sealed, []byte(version))
	plain, err := v.cipher.Open(nil, nil, sealed, []byte(place))
	if !known || err != nil || json.Unmarshal(plain, value) != nil {
		return ErrUnreadable
	}
	return nil
}

func (v *Vault) put(ctx context.Context, at string, value any) error {
	sealed := v.seal(at, value)
	return v.store.Put(ctx, at, bytes.NewReader(sealed), int64(len(sealed)))
}

// get leaves the value as it is if the object is absent.
func (v *Vault) get(ctx context.Context, at string, value any) error {
	body, err := v.store.Get(ctx, at)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer body.Close()
	sealed, err := io.ReadAll(io.LimitReader(body, maxObjectBytes))
	if err != nil {
		return err
	}
	return v.unseal(at, sealed, value)
}

// peek is get for an object that counts as absent if it is unreadable.
func (v *Vault) peek(ctx context.Context, at string, value any) error {
	if err := v.get(ctx, at, value); !errors.Is(err, ErrUnreadable) {
		return err
	}
	return nil
}
