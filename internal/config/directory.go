package config

import "clusterform/internal/document"

// DirectoryService is the LDAP directory that holds the cluster's users.
type DirectoryService struct {
	Section
	DomainName              string `required:"true"`
	DomainAddr              string `required:"true"`
	PasswordSecretARN       string `key:"PasswordSecretArn" required:"true" format:"secret-or-parameter"`
	DomainReadOnlyUser      string `required:"true"`
	LDAPTLSCACert           string `key:"LdapTlsCaCert"`
	LDAPTLSReqCert          string `key:"LdapTlsReqCert" default:"hard" oneof:"never allow try demand hard"`
	LDAPAccessFilter        string `key:"LdapAccessFilter"`
	GenerateSSHKeysForUsers bool   `key:"GenerateSshKeysForUsers" default:"true"`

	AdditionalSSSDConfigs *document.Node `key:"AdditionalSssdConfigs" default:"{}"`
}
