# Generalized variance inflation factors of a ragged design: Rscript tests/reference/vif.R
runs <- expand.grid(lr = c(1, 2, 4, 8), opt = c("adam", "lion", "sgd"), size = c("L", "M", "S"), drop = 0:2 / 10)
runs <- subset(runs, (lr < 4 | opt != "sgd") & (size != "L" | opt == "adam") & (drop == 0 | lr > 1 | size == "S"))
runs$y <- seq_len(nrow(runs))^2
vif <- car::vif(lm(y ~ log2(lr) + opt + size + drop, runs))[, "GVIF"]
names(vif)[1] <- "lr"
jsonlite::write_json(as.list(vif), "tests/reference/vif.json", auto_unbox = TRUE, digits = 12, pretty = TRUE)
