irdl.dialect @toy { irdl.operation @mark }
