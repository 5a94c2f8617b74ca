AWSTemplateFormatVersion: "2010-09-09"
Description: The login nodes of cluster sim
Metadata:
  cfn-lint:
    config:
      ignore_checks:
      - W2001
      - W3010
      - W3011
      - W3687
Parameters:
  ParentClusterDNSDomain:
    Type: String
  ParentEFSB37b5674e3d09445:
    Type: String
  ParentFSX0afde56699db99c4:
    Type: String
  ParentFSX0afde56699db99c4LustreMountName:
    Type: String
  ParentHeadNodeENIPrimaryPrivateIpAddress:
    Type: String
  ParentImpliedConfigVersion:
    Type: String
  ParentRoute53HostedZone:
    Type: String
  ParentusersLoginNodesSecurityGroup:
    Type: String
Resources:
  InstanceProfile5b7dcd14a4faa2cd:
    Properties:
      InstanceProfileName: sim-InstanceProfile5b7dcd14a4faa2cd-75BCBC8269C9
      Path: /research/sim/
      Roles:
      - Ref: Role5b7dcd14a4faa2cd
    Type: AWS::IAM::InstanceProfile
  LoginNodeLaunchTemplate5b7dcd14a4faa2cd:
    Properties:
      LaunchTemplateData:
        BlockDeviceMappings:
        - DeviceName: /dev/xvdba
          VirtualName: ephemeral0
        - DeviceName: /dev/xvdbb
          VirtualName: ephemeral1
        - DeviceName: /dev/xvdbc
          VirtualName: ephemeral2
        - DeviceName: /dev/xvdbd
          VirtualName: ephemeral3
        - DeviceName: /dev/xvdbe
          VirtualName: ephemeral4
        - DeviceName: /dev/xvdbf
          VirtualName: ephemeral5
        - DeviceName: /dev/xvdbg
          VirtualName: ephemeral6
        - DeviceName: /dev/xvdbh
          VirtualName: ephemeral7
        - DeviceName: /dev/xvdbi
          VirtualName: ephemeral8
        - DeviceName: /dev/xvdbj
          VirtualName: ephemeral9
        - DeviceName: /dev/xvdbk
          VirtualName: ephemeral10
        - DeviceName: /dev/xvdbl
          VirtualName: ephemeral11
        - DeviceName: /dev/xvdbm
          VirtualName: ephemeral12
        - DeviceName: /dev/xvdbn
          VirtualName: ephemeral13
        - DeviceName: /dev/xvdbo
          VirtualName: ephemeral14
        - DeviceName: /dev/xvdbp
          VirtualName: ephemeral15
        - DeviceName: /dev/xvdbq
          VirtualName: ephemeral16
        - DeviceName: /dev/xvdbr
          VirtualName: ephemeral17
        - DeviceName: /dev/xvdbs
          VirtualName: ephemeral18
        - DeviceName: /dev/xvdbt
          VirtualName: ephemeral19
        - DeviceName: /dev/xvdbu
          VirtualName: ephemeral20
        - DeviceName: /dev/xvdbv
          VirtualName: ephemeral21
        - DeviceName: /dev/xvdbw
          VirtualName: ephemeral22
        - DeviceName: /dev/xvdbx
          VirtualName: ephemeral23
        - DeviceName: /dev/sda1
          Ebs:
            DeleteOnTermination: true
            Encrypted: true
            Iops: 3000
            Throughput: 125
            VolumeType: gp3
        IamInstanceProfile:
          Name:
            Ref: InstanceProfile5b7dcd14a4faa2cd
        ImageId: ami-0123456789abcdef0
        InstanceType: m6i.large
        MetadataOptions:
          HttpTokens: required
        NetworkInterfaces:
        - DeviceIndex: 0
          Groups:
          - Ref: ParentusersLoginNodesSecurityGroup
          SubnetId: subnet-0000000a
        TagSpecifications:
        - ResourceType: instance
          Tags:
          - Key: Name
            Value: LoginNode
          - Key: parallelcluster:attributes
            Value: ubuntu2404, slurm, 3.16.1, x86_64
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:filesystem
            Value: efs=1, multiebs=1, raid=2, fsx=2
          - Key: parallelcluster:login-nodes-pool-name
            Value: users
          - Key: parallelcluster:networking
            Value: EFA=NONE
          - Key: parallelcluster:node-type
            Value: LoginNode
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: climate
        - ResourceType: volume
          Tags:
          - Key: parallelcluster:cluster-name
            Value: sim
          - Key: parallelcluster:login-nodes-pool-name
            Value: users
          - Key: parallelcluster:node-type
            Value: LoginNode
          - Key: parallelcluster:version
            Value: 3.16.1
          - Key: team
            Value: climate
        UserData:
          Fn::Base64:
            Fn::Join:
            - ""
            - - |-
                Content-Type: multipart/mixed; boundary="clusterform-part"
                MIME-Version: 1.0

                --clusterform-part
                Content-Type: text/cloud-boothook; charset=us-ascii

                #!/bin/bash
                BOOT_PROXY=''
                installed() { command -v "$1" >/dev/null; }
                if installed dnf; then
                printf 'proxy=%s\n' "$BOOT_PROXY" >>/etc/dnf/dnf.conf
                elif installed yum; then
                printf 'proxy=%s\n' "${BOOT_PROXY:-_none_}" >>/etc/yum.conf
                fi
                if installed apt-get; then
                printf 'Acquire::http::Proxy "%s";\n' "${BOOT_PROXY:-false}" >>/etc/apt/apt.conf
                fi
                [ -n "$BOOT_PROXY" ] || exit 0
                address=${BOOT_PROXY#*://}
                address=${address%%/*}
                address=${address##*@}
                printf '[Boto]\nproxy = %s\nproxy_port = %s\n' "${address%:*}" "${address##*:}" >/etc/boto.cfg
                {
                for name in http_proxy https_proxy HTTP_PROXY HTTPS_PROXY; do
                printf 'export %s=%q\n' "$name" "$BOOT_PROXY"
                done
                printf 'export %s=localhost,127.0.0.1,169.254.169.254\n' no_proxy NO_PROXY
                } >>/etc/profile.d/proxy.sh

                --clusterform-part
                Content-Type: text/cloud-config; charset=us-ascii

                #cloud-config
                package_update: false
                package_upgrade: false
                repo_upgrade: none
                datasource_list: [Ec2, None]
                output:
                  all: "| tee -a /var/log/cloud-init-output.log | logger -t user-data -s 2>/dev/ttyS0"
                write_files:
                - path: /opt/parallelcluster/tmp/dna.json
                  permissions: '0644'
                  owner: root:root
                  content: |
                    {"cluster":{"base_os":"ubuntu2404","cluster_config_s3_key":"parallelcluster/clusters/sim/configs/cluster-config-with-implied-values.yaml","cluster_config_version":"
              - Ref: ParentImpliedConfigVersion
              - '","cluster_name":"sim","cluster_s3_bucket":"artifacts","cluster_user":"ubuntu","custom_node_package":"","cw_logging_enabled":"true","dcv_enabled":"false","dcv_port":"NONE","default_user_home":"shared","directory_service":{"domain_read_only_user":"cn=reader,dc=example,dc=org","enabled":"true","generate_ssh_keys_for_users":"true"},"disable_sudo_access_for_default_user":"false","dns_domain":"'
              - Ref: ParentClusterDNSDomain
              - '","ebs_shared_dirs":"/tools","efs_access_point_ids":"none","efs_encryption_in_transits":"true","efs_fs_ids":"'
              - Ref: ParentEFSB37b5674e3d09445
              - '","efs_iam_authorizations":"true","efs_shared_dirs":"/projects","enable_intel_hpc_platform":"false","ephemeral_dir":"/scratch","fsx_dns_names":",svm.example.org","fsx_fs_ids":"'
              - Ref: ParentFSX0afde56699db99c4
              - ',fsvol-0123456789abcdef0","fsx_fs_types":"LUSTRE,ONTAP","fsx_mount_names":"'
              - Ref: ParentFSX0afde56699db99c4LustreMountName
              - ',","fsx_shared_dirs":"/fast,/archive","fsx_volume_junction_paths":",/vol","head_node_private_ip":"'
              - Ref: ParentHeadNodeENIPrimaryPrivateIpAddress
              - '","hosted_zone":"'
              - Ref: ParentRoute53HostedZone
              - '","launch_template_id":"LoginNodeLaunchTemplate5b7dcd14a4faa2cd","log_group_name":"/aws/parallelcluster/sim-203004050607","log_rotation_enabled":"true","node_type":"LoginNode","pool_name":"users","proxy":"NONE","raid_shared_dir":"/stripe","raid_type":"0","region":"eu-west-1","scheduler":"slurm","shared_storage_type":"ebs","stack_arn":"'
              - Ref: AWS::StackId
              - |
                ","stack_name":"sim","use_private_hostname":"false"}}
                - path: /opt/parallelcluster/tmp/extra.json
                  permissions: '0644'
                  owner: root:root
                  content: "{}\n"
                - path: /opt/parallelcluster/tmp/bootstrap.sh
                  permissions: '0744'
                  owner: root:root
                  content: |
                    #!/bin/bash
                    BOOT_REGION='eu-west-1'
                    BOOT_RELEASE='3.16.1'
                    BOOT_CHEF='19.3.14'
                    BOOT_COOKBOOK=''
                    merge_attributes() {
                    mkdir -p /etc/chef/ohai/hints
                    touch /etc/chef/ohai/hints/ec2.json
                    if ! jq -s '.[0] * .[1]' /opt/parallelcluster/tmp/dna.json /opt/parallelcluster/tmp/extra.json >/etc/chef/dna.json; then
                    echo "clusterform: ExtraChefAttributes could not be merged, and is left out" >&2
                    cp /opt/parallelcluster/tmp/dna.json /etc/chef/dna.json
                    fi
                    }
                    BOOT_ACTION_CONFIG='/opt/parallelcluster/shared_login_nodes/cluster-config.yaml'
                    BOOT_CHEF_CLIENT=(cinc-client --local-mode --config /etc/chef/client.rb --log_level info --logfile /var/log/chef-client.log --force-formatter --no-color --chef-zero-port 8889 --json-attributes /etc/chef/dna.json --override-runlist)
                    say() { printf 'clusterform: %s\n' "$*" >&2; }
                    report_failure() {
                    say "$1"
                    if [ -r /var/log/chef-client.log ]; then
                    say "/var/log/chef-client.log follows"
                    cat /var/log/chef-client.log
                    fi
                    sleep 10
                    }
                    fail() {
                    report_failure "$1"
                    shutdown -h now
                    exit 1
                    }
                    load() {
                    # shellcheck source=/dev/null
                    [ ! -f "$1" ] || . "$1"
                    }
                    load_proxy() { load /etc/profile.d/proxy.sh; }
                    load_cli_defaults() { load /etc/profile.d/aws-cli-default-config.sh; }
                    reset_path() { export PATH=/usr/local/sbin:/usr/local/bin:/sbin:/bin:/usr/sbin:/usr/bin:/opt/aws/bin; }
                    load_ami_environment() {
                    reset_path
                    load /etc/parallelcluster/pcluster_cookbook_environment.sh
                    }
                    require_release() {
                    local found
                    export chef_version=$BOOT_CHEF
                    export parallelcluster_version=aws-parallelcluster-$BOOT_RELEASE cookbook_version=aws-parallelcluster-cookbook-$BOOT_RELEASE
                    found=$(cat /opt/parallelcluster/.bootstrapped) ||
                    fail "This AMI was not baked by ParallelCluster: remove CustomAmi, or name an image built for release $BOOT_RELEASE."
                    [ "$found" = "$cookbook_version" ] ||
                    fail "This AMI was created with another release: it holds ${found##*-}. Remove CustomAmi, or name an image built for $BOOT_RELEASE."
                    }
                    locate_cookbook() {
                    local path=${BOOT_COOKBOOK#s3://}
                    export _region=$BOOT_REGION
                    cookbook_url=$BOOT_COOKBOOK
                    [[ $BOOT_COOKBOOK != s3://* ]] || locate_s3_cookbook "${path%%/*}"
                    }
                    presign_cookbook() {
                    local region
                    region=$(jq -r .LocationConstraint <<<"$1")
                    [ "$region" != null ] || region=us-east-1
                    cookbook_url=$(aws s3 presign "$BOOT_COOKBOOK" --region "$region")
                    }
                    install_cookbook() {
                    local archive=/etc/chef/aws-parallelcluster-cookbook.tgz
                    [ -n "$BOOT_COOKBOOK" ] || return 0
                    local delay
                    for delay in 1 2 4 8 16 32 64 128 256; do
                    curl -v -L -o "$archive" ${cookbook_url:+"$cookbook_url"} && break
                    say "the cookbook was not downloaded: waiting $delay s"
                    sleep "$delay"
                    done
                    if cd /etc/chef && tar -xzf "$archive" --strip-components 1; then
                    rm -f "$archive"
                    else
                    say "DevSettings.Cookbook.ChefCookbook could not be installed, so the AMI's cookbook runs"
                    fi
                    }
                    locate_s3_cookbook() {
                    local location
                    location=$(AWS_RETRY_MODE=standard aws s3api get-bucket-location --cli-connect-timeout 15 --bucket "$1" --region "$BOOT_REGION" 2>&1) ||
                    fail "The region of the cookbook's bucket $1 is unknown: $location"
                    presign_cookbook "$location"
                    }
                    recipe() {
                    say "running the $1 recipe"
                    "${BOOT_CHEF_CLIENT[@]}" "aws-parallelcluster-entrypoints::$1" || fail "The $1 recipe failed."
                    }
                    action() {
                    say "running the custom actions for $1"
                    /opt/parallelcluster/scripts/fetch_and_run "$2" ${BOOT_ACTION_CONFIG:+-c "$BOOT_ACTION_CONFIG"} ||
                    fail "A custom action for $1 failed."
                    }
                    configure() {
                    cd /etc/chef || fail "The AMI has no /etc/chef."
                    recipe init
                    action OnNodeStart -preinstall
                    recipe config
                    action OnNodeConfigured -postinstall
                    recipe finalize
                    }
                    load_ami_environment
                    load_proxy
                    load_cli_defaults
                    locate_cookbook
                    reset_path
                    require_release
                    install_cookbook
                    merge_attributes
                    configure

                --clusterform-part
                Content-Type: text/x-shellscript; charset=us-ascii

                #!/bin/bash
                BOOT_TIMEOUT='2100'
                BOOT_SCRIPT='/opt/parallelcluster/tmp/bootstrap.sh'
                say() { printf 'clusterform: %s\n' "$*" >&2; }
                report_failure() {
                say "$1"
                if [ -r /var/log/chef-client.log ]; then
                say "/var/log/chef-client.log follows"
                cat /var/log/chef-client.log
                fi
                sleep 10
                }
                fail() {
                report_failure "$1"
                shutdown -h now
                exit 1
                }
                timeout "$BOOT_TIMEOUT" "$BOOT_SCRIPT" || case $? in
                124) fail "The node was not ready in $BOOT_TIMEOUT s: raise DevSettings.Timeouts.ComputeNodeBootstrapTimeout if it needs longer." ;;
                *) fail "The node did not boot." ;;
                esac
                BOOT_REGION='eu-west-1'
                BOOT_GROUP='sim-users-AutoScalingGroup'
                BOOT_HOOK='sim-users-LoginNodesLaunchingLifecycleHook'
                metadata=http://169.254.169.254/latest
                token=$(curl -X PUT "$metadata/api/token" -H "X-aws-ec2-metadata-token-ttl-seconds: 300")
                instance=$(curl -H "X-aws-ec2-metadata-token: $token" -v "$metadata/meta-data/instance-id")
                aws autoscaling complete-lifecycle-action --auto-scaling-group-name "$BOOT_GROUP" --lifecycle-hook-name "$BOOT_HOOK" \
                --instance-id "$instance" --lifecycle-action-result CONTINUE --region "$BOOT_REGION"

                --clusterform-part--
      LaunchTemplateName: sim-users
    Type: AWS::EC2::LaunchTemplate
  ParallelClusterPolicies5b7dcd14a4faa2cd:
    Properties:
      PolicyDocument:
        Statement:
        - Action:
          - ec2:DescribeInstanceAttribute
          Effect: Allow
          Resource:
          - '*'
          Sid: ReadUserData
        - Action:
          - dynamodb:GetItem
          - dynamodb:PutItem
          - dynamodb:UpdateItem
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':dynamodb:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :table/parallelcluster-sim
          Sid: ReportStatus
        - Action:
          - s3:GetObject
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':s3:::'
              - Ref: AWS::Region
              - -aws-parallelcluster/*
          Sid: ReadReleaseFiles
        - Action:
          - cloudformation:DescribeStackResource
          - cloudformation:DescribeStacks
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':cloudformation:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :stack/sim/*
          - Ref: AWS::StackId
          Sid: ReadStacks
        - Action:
          - autoscaling:CompleteLifecycleAction
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':autoscaling:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :autoScalingGroup:*:autoScalingGroupName/sim-users-AutoScalingGroup
          Sid: FinishLifecycleHooks
        - Action:
          - s3:GetObject
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - :s3:::dcv-license.
              - Ref: AWS::Region
              - /*
          Sid: ReadDcvLicense
        - Action:
          - elasticfilesystem:ClientMount
          - elasticfilesystem:ClientRootAccess
          - elasticfilesystem:ClientWrite
          Effect: Allow
          Resource:
          - Fn::Join:
            - ""
            - - 'arn:'
              - Ref: AWS::Partition
              - ':elasticfilesystem:'
              - Ref: AWS::Region
              - ':'
              - Ref: AWS::AccountId
              - :file-system/
              - Ref: ParentEFSB37b5674e3d09445
          Sid: MountEfs
        Version: "2012-10-17"
      PolicyName: sim-parallelcluster-EA8B6F6D470F
      Roles:
      - Ref: Role5b7dcd14a4faa2cd
    Type: AWS::IAM::Policy
  Role5b7dcd14a4faa2cd:
    Properties:
      AssumeRolePolicyDocument:
        Statement:
        - Action: sts:AssumeRole
          Effect: Allow
          Principal:
            Service:
              Fn::Join:
              - ""
              - - ec2.
                - Ref: AWS::URLSuffix
        Version: "2012-10-17"
      ManagedPolicyArns:
      - arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy
      Path: /research/sim/
      PermissionsBoundary: arn:aws:iam::111122223333:policy/boundary
      RoleName: sim-Role5b7dcd14a4faa2cd-708B349DE13E
    Type: AWS::IAM::Role
  simuserssimusersAutoScalingGroup879BE709:
    Properties:
      AutoScalingGroupName: sim-users-AutoScalingGroup
      DesiredCapacity: "2"
      LaunchTemplate:
        LaunchTemplateId:
          Ref: LoginNodeLaunchTemplate5b7dcd14a4faa2cd
        Version:
          Fn::GetAtt:
          - LoginNodeLaunchTemplate5b7dcd14a4faa2cd
          - LatestVersionNumber
      LifecycleHookSpecificationList:
      - DefaultResult: ABANDON
        HeartbeatTimeout: 600
        LifecycleHookName: sim-users-LoginNodesTerminatingLifecycleHook
        LifecycleTransition: autoscaling:EC2_INSTANCE_TERMINATING
      - DefaultResult: ABANDON
        HeartbeatTimeout: 600
        LifecycleHookName: sim-users-LoginNodesLaunchingLifecycleHook
        LifecycleTransition: autoscaling:EC2_INSTANCE_LAUNCHING
      MaxSize: "2"
      MinSize: "2"
      Tags:
      - Key: parallelcluster:login-nodes-pool
        PropagateAtLaunch: true
        Value: users
      TargetGroupARNs:
      - Ref: simusersusersTargetGroup98985CEE
      VPCZoneIdentifier:
      - subnet-0000000a
    Type: AWS::AutoScaling::AutoScalingGroup
  simusersusersLoadBalancerF01BB324:
    Properties:
      LoadBalancerAttributes:
      - Key: deletion_protection.enabled
        Value: "false"
      Scheme: internal
      SecurityGroups:
      - Ref: usersLoadBalancerSecurityGroup
      Subnets:
      - subnet-0000000a
      Tags:
      - Key: parallelcluster:login-nodes-pool
        Value: users
      Type: network
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
  simusersusersLoadBalancerLoginNodesListenerusers015A127A:
    Properties:
      DefaultActions:
      - TargetGroupArn:
          Ref: simusersusersTargetGroup98985CEE
        Type: forward
      LoadBalancerArn:
        Ref: simusersusersLoadBalancerF01BB324
      Port: 22
      Protocol: TCP
    Type: AWS::ElasticLoadBalancingV2::Listener
  simusersusersTargetGroup98985CEE:
    Properties:
      HealthCheckPort: "22"
      HealthCheckProtocol: TCP
      Name: sim-users-169deae55651281e
      Port: 22
      Protocol: TCP
      Tags:
      - Key: parallelcluster:login-nodes-pool
        Value: users
      TargetType: instance
      VpcId: vpc-00000001
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
  usersLoadBalancerSecurityGroup:
    Properties:
      GroupDescription: Enable access to users network load balancer
      SecurityGroupIngress:
      - FromPort: 22
        IpProtocol: tcp
        SourcePrefixListId: pl-00000001
        ToPort: 22
      VpcId: vpc-00000001
    Type: AWS::EC2::SecurityGroup
  usersLoginSecurityGroupLoadBalancerIngress:
    Properties:
      FromPort: 0
      GroupId:
        Ref: ParentusersLoginNodesSecurityGroup
      IpProtocol: "-1"
      SourceSecurityGroupId:
        Ref: usersLoadBalancerSecurityGroup
      ToPort: 65535
    Type: AWS::EC2::SecurityGroupIngress
