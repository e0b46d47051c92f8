BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'radii');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MAXIMIZE',1,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'pointrank','{"format": 1, "id": "1d4f24071b5b45eeab8d5063ed98dbf8", "data": ["b94996c6594091c5af03b1387fff336e", "76d054cc0613ff0b89fee4f6f0202e6a"], "space": {"search": {}, "cells": [{"radius": 10.0}, {"radius": 20.0}, {"radius": 30.0}], "reference": null, "start": null, "min_points": 1, "max_points": 1048576, "objectives": ["accuracy"], "prune": false}, "options": {"preset": "quick", "epochs": 3, "steps": 10, "batch_size": 2, "rate": null, "sampler": null, "radius": null, "density": null, "points": 256, "fill": null, "features": [], "train_on": [], "model": "own_networks:Pointwise", "seed": 0}}');
INSERT INTO "study_user_attributes" VALUES(2,1,'run_id','"74fadb2091454e0c81df3a2959c28b99"');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_intermediate_values" VALUES(1,1,1,3.33236683063963090578e-01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(2,1,2,4.18697817807894334674e-01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(3,1,3,4.44294427823191784288e-01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(4,2,1,3.47158126132549149645e-01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(5,2,2,4.74688085300552897738e-01,'FINITE');
INSERT INTO "trial_intermediate_values" VALUES(6,2,3,4.85172771285643789074e-01,'FINITE');
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'radius',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [10.0, 20.0, 30.0]}}');
INSERT INTO "trial_params" VALUES(2,2,'radius',1.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [10.0, 20.0, 30.0]}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'run_id','"eb7f0b97da0b4efa9f081bf064ecb83b"');
INSERT INTO "trial_user_attributes" VALUES(2,1,'epochs_run','3');
INSERT INTO "trial_user_attributes" VALUES(3,1,'metrics','{"time/total_s": 0.15271291699991707, "memory/peak_mb": 445.09375, "val/home/miou": 0.44353345425103113, "val/miou": 0.44353345425103113, "test/north/miou": 0.4272427067689199, "test/south/miou": 0.4949151291512915, "test/miou": 0.4610789179601057}');
INSERT INTO "trial_user_attributes" VALUES(4,1,'epochs_total','3');
INSERT INTO "trial_user_attributes" VALUES(5,2,'run_id','"10f82a5c05f24f46bca6d692b1b8925e"');
INSERT INTO "trial_user_attributes" VALUES(6,2,'epochs_run','3');
INSERT INTO "trial_user_attributes" VALUES(7,2,'metrics','{"time/total_s": 0.1590231559998756, "memory/peak_mb": 445.140625, "val/home/miou": 0.44106633838217296, "val/miou": 0.44106633838217296, "test/north/miou": 0.4444688028490385, "test/south/miou": 0.49939393939393945, "test/miou": 0.471931371121489}');
INSERT INTO "trial_user_attributes" VALUES(8,2,'epochs_total','6');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,4.43533454251031133974e-01,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,4.41066338382172962173e-01,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-02 10:25:47.409766','2027-01-02 10:25:49.512884');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-02 10:25:49.523783','2027-01-02 10:25:51.571972');
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
