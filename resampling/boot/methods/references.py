"""These are the works that a methods paragraph may cite. docs/maintainers/sources.md has more."""

REFERENCES = {
    "Bengio and Grandvalet, 2004": (
        "Bengio Y, Grandvalet Y (2004). No unbiased estimator of the variance of K-fold "
        "cross-validation. Journal of Machine Learning Research 5, 1089–1105."
    ),
    "Clopper and Pearson, 1934": (
        "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in "
        "the case of the binomial. Biometrika 26, 404–413."
    ),
    "DeLong et al., 1988": (
        "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more "
        "correlated receiver operating characteristic curves: a nonparametric approach. "
        "Biometrics 44, 837–845."
    ),
    "Efron and Tibshirani, 1993": (
        "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. Chapman & Hall."
    ),
    "Korn and Graubard, 1998": (
        "Korn EL, Graubard BI (1998). Confidence intervals for proportions with small expected "
        "number of positive counts estimated from survey data. Survey Methodology 24, 193–201."
    ),
    "Nadeau and Bengio, 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52, "
        "239–281."
    ),
    "Newcombe, 1998": (
        "Newcombe RG (1998). Interval estimation for the difference between independent "
        "proportions: comparison of eleven methods. Statistics in Medicine 17, 873–890."
    ),
    "Obuchowski and Rockette, 1995": (
        "Obuchowski NA, Rockette HE (1995). Hypothesis testing of diagnostic accuracy for multiple "
        "readers and multiple tests: an ANOVA approach with dependent observations. "
        "Communications in Statistics: Simulation and Computation 24, 285–308."
    ),
    "Owen, 2007": (
        "Owen AB (2007). The pigeonhole bootstrap. The Annals of Applied Statistics 1, 386–411."
    ),
    "Tango, 1998": (
        "Tango T (1998). Equivalence test and confidence interval for the difference in "
        "proportions for the paired-sample design. Statistics in Medicine 17, 891–908."
    ),
}
