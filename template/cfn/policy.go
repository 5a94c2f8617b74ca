package cfn

// Allow is an IAM statement. Set its "Condition" key to narrow it.
func Allow(sid string, actions []string, resources ...any) Map {
	return Map{"Sid": Optional(sid), "Effect": "Allow", "Action": actions, "Resource": resources}
}

// PolicyDocument is an IAM policy.
func PolicyDocument(statements ...Map) Map {
	return Map{"Version": "2012-10-17", "Statement": statements}
}

// ARN names a resource in the stack's own partition, region and account.
func ARN(service string, resource ...any) any {
	return Concat("arn:", Ref(Partition), ":"+service+":", Ref(Region), ":", Ref(AccountID), ":", Concat(resource...))
}

// GlobalARN names a resource of a service without regions. The account is "", "aws" or Ref(AccountID).
func GlobalARN(service string, account any, resource ...any) any {
	return Concat("arn:", Ref(Partition), ":"+service+"::", account, ":", Concat(resource...))
}
