//! The environment variables.

use crate::naming::Department;

const DEFAULT_DEPARTMENTS: &str =
    "parking,housing,data-and-insight,child-fam-services,env-services,revenues";

#[derive(Debug, thiserror::Error)]
#[error("{variable} {cure}")]
pub(crate) struct BadConfig {
    variable: &'static str,
    cure: String,
}

impl BadConfig {
    pub(crate) fn no_region() -> Self {
        Self {
            variable: "AWS_REGION",
            cure: "must be set to the bucket's region, or an AWS profile must give one".into(),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Config {
    pub bucket: String,
    pub departments: Vec<Department>,
    pub bucket_owner: Option<String>,
    pub alert_topic: Option<String>,
    pub queue_url: Option<String>,
}

type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

pub(crate) fn environment(variable: &str) -> Option<String> {
    std::env::var_os(variable).map(|value| value.to_string_lossy().trim().to_owned())
}

impl Config {
    pub(crate) fn read(lookup: Lookup) -> Result<Self, BadConfig> {
        // CloudFormation passes an unused parameter as an empty variable.
        let optional = |variable, what: &str, valid: &dyn Fn(&str) -> bool| match lookup(variable) {
            Some(value) if value.is_empty() => Ok(None),
            Some(value) if !valid(&value) => {
                Err(BadConfig { variable, cure: format!("must be {what}, not {value:?}") })
            }
            value => Ok(value),
        };
        let is_bucket = |name: &str| {
            name.len() >= 3 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
        };
        let is_account = |id: &str| id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_digit());
        let is_topic = |arn: &str| {
            matches!(arn.split(':').collect::<Vec<_>>()[..], ["arn", _, "sns", _, _, _])
        };
        let bucket =
            optional("UPLOADS_BUCKET", "a bucket's name, with no s3:// or folder", &is_bucket)?;
        Ok(Self {
            bucket: bucket.ok_or(BadConfig {
                variable: "UPLOADS_BUCKET",
                cure: "must be set to the bucket's name".into(),
            })?,
            departments: departments(lookup)?,
            bucket_owner: optional(
                "EXPECTED_BUCKET_OWNER",
                "an account id of 12 digits",
                &is_account,
            )?,
            alert_topic: optional("ALERT_TOPIC_ARN", "the ARN of an SNS topic", &is_topic)?,
            queue_url: optional("QUEUE_URL", "the URL of an SQS queue", &|url| {
                url.starts_with("http")
            })?,
        })
    }
}

pub(crate) fn departments(lookup: Lookup) -> Result<Vec<Department>, BadConfig> {
    let bad = |cure: String| BadConfig { variable: "DEPARTMENTS", cure };
    let list = lookup("DEPARTMENTS").unwrap_or_else(|| DEFAULT_DEPARTMENTS.to_owned());
    let mut departments: Vec<Department> = Vec::new();
    for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        let department = Department::new(name).ok_or_else(|| {
            bad(format!("has {name:?}, but a department takes only letters, digits, - and _"))
        })?;
        match departments.iter().find(|other| other.database() == department.database()) {
            Some(other) if *other == department => {}
            Some(other) => {
                return Err(bad(format!(
                    "has {} and {name}, which would share one database",
                    other.name()
                )));
            }
            None => departments.push(department),
        }
    }
    if departments.is_empty() {
        return Err(bad(
            "is empty: list the departments with commas between them, or unset it".into()
        ));
    }
    Ok(departments)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(variable: &str, value: &str) -> Result<Config, BadConfig> {
        let set = [(variable, value), ("UPLOADS_BUCKET", "uploads")];
        Config::read(&|wanted| {
            set.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value.to_string())
        })
    }

    #[test]
    fn only_the_bucket_is_needed() {
        let config = read("ALERT_TOPIC_ARN", "").unwrap();
        assert_eq!((config.departments.len(), config.alert_topic), (6, None));
        assert_eq!(read("DEPARTMENTS", " a, b ,a,").unwrap().departments.len(), 2);
    }

    #[test]
    fn a_bad_value_names_its_variable() {
        for (variable, value) in [
            ("UPLOADS_BUCKET", ""),
            ("UPLOADS_BUCKET", "s3://uploads"),
            ("DEPARTMENTS", ""),
            ("DEPARTMENTS", "parking/permits"),
            ("DEPARTMENTS", "a-b,a_b"),
            ("EXPECTED_BUCKET_OWNER", "me"),
            ("ALERT_TOPIC_ARN", "alerts"),
            ("QUEUE_URL", "events"),
        ] {
            assert!(
                read(variable, value).unwrap_err().to_string().starts_with(variable),
                "{variable}={value}"
            );
        }
    }
}
