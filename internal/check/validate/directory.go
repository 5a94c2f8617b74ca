package validate

import (
	"slices"
	"strings"
)

func domainName(c *check) {
	directory := c.Config.DirectoryService
	if directory == nil || directory.DomainName == "" {
		return
	}
	badLabel := func(label string) bool { return !spelledWith(label, letters+digits+"_-") }
	badComponent := func(component string) bool {
		key, label, _ := strings.Cut(component, "=")
		return key != "DC" && key != "dc" || badLabel(label)
	}
	name := directory.DomainName
	if slices.ContainsFunc(strings.Split(name, "."), badLabel) && slices.ContainsFunc(strings.Split(name, ","), badComponent) {
		c.fail(directory.Path("DomainName"), "%q is not a valid domain name: write it as hpc.example.org or as DC=hpc,DC=example,DC=org", name)
	}
}

func domainAddress(c *check) {
	const withoutTLS = "ldap_auth_disable_tls_never_use_in_production"
	directory := c.Config.DirectoryService
	if directory == nil || directory.DomainAddr == "" {
		return
	}
	switch path, scheme := directory.Path("DomainAddr"), schemeOf(directory.DomainAddr); {
	case scheme == "ldaps":
	case scheme == "":
		c.warn(path, "it has no scheme, and nodes will try ldaps: write ldaps:// to say so")
	case scheme != "ldap":
		c.warn(path, "the scheme %s is not supported: write ldaps:// or ldap://", scheme)
	case strings.EqualFold(directory.AdditionalSSSDConfigs.Get(withoutTLS).Scalar(), "true"):
		c.warn(path, "ldap:// sends passwords unencrypted: use ldaps://")
	default:
		c.warn(path, "ldap:// sends passwords unencrypted, which SSSD refuses to do: use ldaps://, or set %s in AdditionalSssdConfigs", withoutTLS)
	}
}

func certificateCheck(c *check) {
	if directory := c.Config.DirectoryService; directory != nil && directory.LDAPTLSReqCert != "hard" && directory.LDAPTLSReqCert != "demand" {
		c.warn(directory.Path("LdapTlsReqCert"), "with %s, nodes may trust a server that has no valid certificate: use hard", directory.LDAPTLSReqCert)
	}
}

func sssdSettings(c *check) {
	directory := c.Config.DirectoryService
	if directory == nil {
		return
	}
	mustBeLDAP := func(key, reason string) {
		if value := directory.AdditionalSSSDConfigs.Get(key); value != nil && value.Scalar() != "ldap" {
			c.fail(directory.Path("AdditionalSssdConfigs", key), "%s: set it to ldap, or remove it", reason)
		}
	}
	mustBeLDAP("id_provider", "ParallelCluster supports only the ldap provider")
	if directory.Given("LdapAccessFilter") {
		mustBeLDAP("access_provider", "LdapAccessFilter would have no effect")
	}
}
