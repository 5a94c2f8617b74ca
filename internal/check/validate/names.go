package validate

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	lowercase = "abcdefghijklmnopqrstuvwxyz"
	letters   = lowercase + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

// spelledWith reports whether a text is not empty and has only the given characters.
func spelledWith(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}

// isName reports whether a text is a letter of the alphabet, and then those, digits and hyphens.
func isName(text, alphabet string) bool {
	return spelledWith(text, alphabet+digits+"-") && spelledWith(text[:1], alphabet)
}

func clusterName(c *check) {
	if c.Name == "" {
		return
	}
	if !isName(c.Name, letters) {
		c.fail("", "%q is not a valid cluster name: start with a letter, and use only letters, digits and hyphens", c.Name)
	}
	const longest, longestWithAccounting = 60, 40
	const tooLong = "the cluster's name has %d characters: shorten it to %d"
	switch length, slurm := len(c.Name), c.Config.Scheduling.SlurmSettings; {
	case length == 1:
		c.advise("", "the pcluster CLI and API cannot address a cluster with a one-letter name: use two characters or more")
	case length > longestWithAccounting && slurm.Database != nil:
		c.fail("", tooLong+", the limit of Slurm accounting", length, longestWithAccounting)
	case length > longestWithAccounting && slurm.ExternalSlurmdbd != nil && (length <= longest || c.since("3.16.0")):
		c.add(c.errorSince("3.16.0"), "", tooLong+", the limit of Slurm accounting", length, longestWithAccounting)
	case length > longest:
		c.fail("", tooLong, length, longest)
	}
}

// slurmNameLists returns the names of the queues, the pools, and each queue's compute resources.
func slurmNameLists(c *check) [][]field {
	var queueNames, poolNames []field
	var resourceNames [][]field
	for _, queue := range queues(c.Config) {
		queueNames = append(queueNames, field{queue.Name, queue.Path("Name")})
		var names []field
		for _, r := range resourcesOf(queue) {
			names = append(names, field{r.Name, r.Path("Name")})
		}
		resourceNames = append(resourceNames, names)
	}
	for _, pool := range c.Config.LoginNodes.Pools {
		poolNames = append(poolNames, field{pool.Name, pool.Path("Name")})
	}
	return append([][]field{queueNames, poolNames}, resourceNames...)
}

func slurmNames(c *check) {
	for _, name := range slices.Concat(slurmNameLists(c)...) {
		if !isName(name.value, lowercase) {
			c.fail(name.path, "%q will be part of host names: start with a lowercase letter, and use only lowercase letters, digits and hyphens", name.value)
		}
		c.nameFits(name, 25)
	}
}

func storageNames(c *check) {
	var names []field
	for _, storage := range c.Config.SharedStorage {
		names = append(names, field{storage.Name, storage.Path("Name")})
		if storage.Lustre != nil {
			for _, association := range storage.Lustre.DataRepositoryAssociations {
				names = append(names, field{association.Name, association.Path("Name")})
			}
		}
	}
	const marks = "_+-=.:@/"
	unfit := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune(marks, r)
	}
	for _, name := range names {
		if strings.ContainsFunc(name.value, unfit) {
			c.fail(name.path, "%q will be the value of a tag: use only letters, digits and %s", name.value, marks)
		}
		c.nameFits(name, 30)
	}
}

func (c *check) nameFits(name field, longest int) {
	if length := utf8.RuneCountInString(name.value); length > longest {
		c.fail(name.path, "the name has %d characters: shorten it to %d", length, longest)
	}
	if name.value == "default" {
		c.fail(name.path, `"default" is reserved: choose another name`)
	}
}

func duplicateNames(c *check) {
	var names, ids []field
	for i := range c.Config.SharedStorage {
		storage := &c.Config.SharedStorage[i]
		names = append(names, field{storage.Name, storage.Path("Name")})
		ids = append(ids, existingID(storage)...)
	}
	for _, list := range append(slurmNameLists(c), names) {
		_, repeats := firsts(list)
		for _, name := range repeats {
			c.fail(name.path, "an earlier item of this list is named %q too: rename one", name.value)
		}
	}
	_, repeats := firsts(ids)
	for _, id := range repeats {
		c.fail(id.path, "an earlier item mounts %s already: remove one", id.value)
	}
}

func listLengths(c *check) {
	limit := func(path, things string, count, most int) {
		if count > most {
			c.fail(path, "%d %s are too many: the limit is %d", count, things, most)
		}
	}
	scheduling, login := &c.Config.Scheduling, &c.Config.LoginNodes
	limit(scheduling.Path("SlurmQueues"), "queues", len(scheduling.SlurmQueues), 50)
	limit(scheduling.Path("SlurmQueues"), "compute resources in all", len(resources(c.Config)), 50)
	for _, queue := range queues(c.Config) {
		limit(queue.Path("ComputeResources"), "compute resources in one queue", len(queue.ComputeResources), 50)
	}
	limit(login.Path("Pools"), "pools", len(login.Pools), 10)
}
