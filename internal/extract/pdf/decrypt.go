package pdf

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/md5"
	"crypto/rc4"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"slices"
)

// decrypter reads a file that opens with no password. Statements are often encrypted in that
// way, only to mark them as not for editing. The ciphers are those that the format prescribes.
type decrypter struct {
	key    []byte
	method name
}

const padding = "\x28\xbf\x4e\x5e\x4e\x75\x8a\x41\x64\x00\x4e\x56\xff\xfa\x01\x08\x2e\x2e\x00\xb6\xd0\x68\x3e\x80\x2f\x0c\xa9\xfe\x64\x53\x69\x7a"

func (d *document) decrypter() *decrypter {
	settings := d.dict(d.trailer["Encrypt"])
	if settings == nil {
		return nil
	}
	user := []byte(as[string](d, settings["U"]))
	if as[name](d, settings["Filter"]) != "Standard" || len(user) < 32 {
		unsupported("an unusual encryption")
	}
	c := &decrypter{method: "V2"}
	if d.number(settings["V"]) >= 4 {
		c.method = as[name](d, d.dict(d.dict(settings["CF"])[as[name](d, settings["StmF"])])["CFM"])
	}
	if revision := d.number(settings["R"]); revision < 5 {
		c.key = d.oldKey(settings, user, revision)
	} else if wrapped := as[string](d, settings["UE"]); len(user) >= 48 && len(wrapped) == 32 && bytes.Equal(hardened(user[32:40], revision), user[:32]) {
		c.key = decryptCBC(hardened(user[40:48], revision), make([]byte, aes.BlockSize), []byte(wrapped))
	}
	if c.key == nil {
		unsupported("a password")
	}
	return c
}

// oldKey returns the key of revisions 2 to 4, or nil if the password is not the empty one.
func (d *document) oldKey(settings dict, user []byte, revision float64) []byte {
	var id string
	if ids := d.list(d.trailer["ID"]); len(ids) > 0 {
		id = as[string](d, ids[0])
	}
	seed := binary.LittleEndian.AppendUint32([]byte(padding+as[string](d, settings["O"])), uint32(int64(d.number(settings["P"]))))
	seed = append(seed, id...)
	if revision == 4 && settings["EncryptMetadata"] == keyword("false") {
		seed = append(seed, 0xff, 0xff, 0xff, 0xff)
	}
	sum := md5.Sum(seed)
	size, rounds, proof := 5, 1, []byte(padding)
	if revision >= 3 {
		check := md5.Sum([]byte(padding + id))
		if size, rounds, proof = min(max(int(d.number(settings["Length"]))/8, 5), 16), 20, check[:]; revision == 4 {
			size = 16
		}
		for range 50 {
			sum = md5.Sum(sum[:size])
		}
	}
	for round := range rounds {
		key := slices.Clone(sum[:size])
		for i := range key {
			key[i] ^= byte(round)
		}
		proof = withRC4(key, proof)
	}
	if !bytes.HasPrefix(user, proof) {
		return nil
	}
	return sum[:size]
}

// hardened is the hash of the empty password with a salt, in revisions 5 and 6.
func hardened(salt []byte, revision float64) []byte {
	first := sha256.Sum256(salt)
	key := first[:]
	for round, last := 0, 0; revision > 5 && (round < 64 || last > round-32); round++ {
		mixed := bytes.Repeat(key, 64)
		block, _ := aes.NewCipher(key[:16]) // The size is right.
		cipher.NewCBCEncrypter(block, key[16:32]).CryptBlocks(mixed, mixed)
		total := 0
		for _, c := range mixed[:16] {
			total += int(c)
		}
		hash := sha256.New()
		switch total % 3 {
		case 1:
			hash = sha512.New384()
		case 2:
			hash = sha512.New()
		}
		hash.Write(mixed)
		key, last = hash.Sum(nil), int(mixed[len(mixed)-1])
	}
	return key[:32]
}

func (c *decrypter) decrypt(s *stream, data []byte) []byte {
	key := c.key
	if c.method != "AESV3" {
		seed := append(slices.Clone(key), byte(s.number), byte(s.number>>8), byte(s.number>>16), byte(s.generation), byte(s.generation>>8))
		if c.method == "AESV2" {
			seed = append(seed, "sAlT"...)
		}
		sum := md5.Sum(seed)
		key = sum[:min(len(key)+5, 16)]
	}
	switch {
	case c.method == "V2":
		return withRC4(key, data)
	case c.method != "AESV2" && c.method != "AESV3":
		return data
	case len(data) < 2*aes.BlockSize:
		return nil
	}
	plain := decryptCBC(key, data[:aes.BlockSize], data[aes.BlockSize:len(data)-len(data)%aes.BlockSize])
	return plain[:len(plain)-min(int(plain[len(plain)-1]), aes.BlockSize)]
}

func withRC4(key, data []byte) []byte {
	out := make([]byte, len(data))
	c, _ := rc4.NewCipher(key) // It takes any size from 1 to 256.
	c.XORKeyStream(out, data)
	return out
}

func decryptCBC(key, iv, data []byte) []byte {
	block, err := aes.NewCipher(key)
	if err != nil {
		damaged("its key has the wrong size")
	}
	out := make([]byte, len(data))
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(out, data)
	return out
}
