Description: Stands in for the official provider. It reports a cluster's head node, and deletes the cluster unless told to retain it.
Resources:
  Function:
    Type: AWS::Lambda::Function
    Properties:
      Runtime: python3.12
      Handler: index.handle
      Role: !Sub arn:aws:iam::${AWS::AccountId}:role/unused
      Timeout: 60
      Code:
        ZipFile: |
          import json, urllib.request, boto3

          def handle(event, _):
              given, stacks = event["ResourceProperties"], boto3.client("cloudformation")
              name = given["ClusterName"]
              outputs = {o["OutputKey"]: o["OutputValue"] for o in stacks.describe_stacks(StackName=name)["Stacks"][0]["Outputs"]}
              if event["RequestType"] == "Delete" and given.get("DeletionPolicy") != "Retain":
                  stacks.delete_stack(StackName=name)
              reply = {"Status": "SUCCESS", "PhysicalResourceId": name, "Data": {"headNode.privateIpAddress": outputs["HeadNodePrivateIP"]}}
              urllib.request.urlopen(urllib.request.Request(event["ResponseURL"], json.dumps(reply).encode(), method="PUT"))
Outputs:
  ServiceToken:
    Value: !GetAtt Function.Arn
