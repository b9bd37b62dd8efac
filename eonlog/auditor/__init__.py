"""An auditor's standing check of a service, which takes nothing on the service's word."""
