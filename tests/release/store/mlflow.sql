BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('a8f7c2d654e9');
CREATE TABLE "assessments" (
	assessment_id VARCHAR(50) NOT NULL, 
	trace_id VARCHAR(50) NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	assessment_type VARCHAR(20) NOT NULL, 
	value TEXT NOT NULL, 
	error TEXT, 
	created_timestamp BIGINT NOT NULL, 
	last_updated_timestamp BIGINT NOT NULL, 
	source_type VARCHAR(50) NOT NULL, 
	source_id VARCHAR(250), 
	run_id VARCHAR(32), 
	span_id VARCHAR(50), 
	rationale TEXT, 
	overrides VARCHAR(50), 
	valid BOOLEAN NOT NULL, 
	assessment_metadata TEXT, 
	experiment_id INTEGER, 
	trace_timestamp_ms BIGINT, 
	aggregate_value FLOAT, 
	is_numeric_value BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT assessments_pk PRIMARY KEY (assessment_id), 
	CONSTRAINT fk_assessments_trace_id FOREIGN KEY(trace_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE budget_policies (
	budget_policy_id VARCHAR(36) NOT NULL, 
	budget_unit VARCHAR(32) NOT NULL, 
	budget_amount FLOAT NOT NULL, 
	duration_unit VARCHAR(32) NOT NULL, 
	duration_value INTEGER NOT NULL, 
	target_scope VARCHAR(32) NOT NULL, 
	budget_action VARCHAR(32) NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, target_value VARCHAR(255), 
	CONSTRAINT budget_policies_pk PRIMARY KEY (budget_policy_id)
);
CREATE TABLE "datasets" (
	dataset_uuid VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(500) NOT NULL, 
	digest VARCHAR(36) NOT NULL, 
	dataset_source_type VARCHAR(36) NOT NULL, 
	dataset_source TEXT NOT NULL, 
	dataset_schema TEXT, 
	dataset_profile TEXT, 
	CONSTRAINT dataset_pk PRIMARY KEY (experiment_id, name, digest), 
	CONSTRAINT fk_datasets_experiment_id_experiments FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
INSERT INTO "datasets" VALUES('371055d5c70e48558c1162f4b8a5fb4f',1,'data','b94996c6594091c5af03b1387fff336e','local','{"uri": "/home/user/survey/data/collection.yaml"}',NULL,NULL);
CREATE TABLE endpoint_bindings (
	endpoint_id VARCHAR(36) NOT NULL, 
	resource_type VARCHAR(50) NOT NULL, 
	resource_id VARCHAR(255) NOT NULL, 
	created_at BIGINT NOT NULL, 
	created_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), display_name VARCHAR(255), 
	CONSTRAINT endpoint_bindings_pk PRIMARY KEY (endpoint_id, resource_type, resource_id), 
	CONSTRAINT fk_endpoint_bindings_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE
);
CREATE TABLE endpoint_model_mappings (
	mapping_id VARCHAR(36) NOT NULL, 
	endpoint_id VARCHAR(36) NOT NULL, 
	model_definition_id VARCHAR(36) NOT NULL, 
	weight FLOAT NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, linkage_type VARCHAR(64) DEFAULT 'PRIMARY' NOT NULL, fallback_order INTEGER, 
	CONSTRAINT endpoint_model_mappings_pk PRIMARY KEY (mapping_id), 
	CONSTRAINT fk_endpoint_model_mappings_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE, 
	CONSTRAINT fk_endpoint_model_mappings_model_definition_id FOREIGN KEY(model_definition_id) REFERENCES model_definitions (model_definition_id)
);
CREATE TABLE endpoint_tags (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	endpoint_id VARCHAR(36) NOT NULL, 
	CONSTRAINT endpoint_tag_pk PRIMARY KEY ("key", endpoint_id), 
	CONSTRAINT fk_endpoint_tags_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE
);
CREATE TABLE "endpoints" (
	endpoint_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255), 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	routing_strategy VARCHAR(64), 
	fallback_config_json TEXT, 
	experiment_id INTEGER, 
	usage_tracking BOOLEAN DEFAULT '0' NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, exclude_content BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT endpoints_pk PRIMARY KEY (endpoint_id), 
	CONSTRAINT fk_endpoints_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE SET NULL, 
	CONSTRAINT uq_endpoints_workspace_name UNIQUE (workspace, name)
);
CREATE TABLE entity_associations (
	association_id VARCHAR(36) NOT NULL, 
	source_type VARCHAR(36) NOT NULL, 
	source_id VARCHAR(36) NOT NULL, 
	destination_type VARCHAR(36) NOT NULL, 
	destination_id VARCHAR(36) NOT NULL, 
	created_time BIGINT, 
	CONSTRAINT entity_associations_pk PRIMARY KEY (source_type, source_id, destination_type, destination_id)
);
CREATE TABLE "evaluation_dataset_records" (
	dataset_record_id VARCHAR(36) NOT NULL, 
	dataset_id VARCHAR(36) NOT NULL, 
	inputs JSON NOT NULL, 
	expectations JSON, 
	tags JSON, 
	source JSON, 
	source_id VARCHAR(36), 
	source_type VARCHAR(255), 
	created_time BIGINT, 
	last_update_time BIGINT, 
	created_by VARCHAR(255), 
	last_updated_by VARCHAR(255), 
	input_hash VARCHAR(64) NOT NULL, outputs JSON, 
	CONSTRAINT evaluation_dataset_records_pk PRIMARY KEY (dataset_record_id), 
	CONSTRAINT fk_evaluation_dataset_records_dataset_id FOREIGN KEY(dataset_id) REFERENCES evaluation_datasets (dataset_id) ON DELETE CASCADE, 
	CONSTRAINT unique_dataset_input UNIQUE (dataset_id, input_hash)
);
CREATE TABLE evaluation_dataset_tags (
	dataset_id VARCHAR(36) NOT NULL, 
	"key" VARCHAR(255) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT evaluation_dataset_tags_pk PRIMARY KEY (dataset_id, "key"), 
	CONSTRAINT fk_evaluation_dataset_tags_dataset_id FOREIGN KEY(dataset_id) REFERENCES evaluation_datasets (dataset_id) ON DELETE CASCADE
);
CREATE TABLE "evaluation_datasets" (
	dataset_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	schema TEXT, 
	profile TEXT, 
	digest VARCHAR(64), 
	created_time BIGINT, 
	last_update_time BIGINT, 
	created_by VARCHAR(255), 
	last_updated_by VARCHAR(255), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT evaluation_datasets_pk PRIMARY KEY (dataset_id)
);
CREATE TABLE "experiment_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	experiment_id INTEGER NOT NULL, 
	CONSTRAINT experiment_tag_pk PRIMARY KEY ("key", experiment_id), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id)
);
CREATE TABLE "experiments" (
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	artifact_location VARCHAR(256), 
	lifecycle_stage VARCHAR(32), 
	creation_time BIGINT, 
	last_update_time BIGINT, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT experiment_pk PRIMARY KEY (experiment_id), 
	CONSTRAINT experiments_lifecycle_stage CHECK (lifecycle_stage IN ('active', 'deleted')), 
	CONSTRAINT uq_experiments_workspace_name UNIQUE (workspace, name)
);
INSERT INTO "experiments" VALUES(0,'Default','/home/user/survey/mlruns/0','active',1798885537654,1798885537654,'default');
INSERT INTO "experiments" VALUES(1,'pointrank','/home/user/survey/mlruns/1','active',1798885537704,1798885537704,'default');
CREATE TABLE guardrail_configs (
	endpoint_id VARCHAR(36) NOT NULL, 
	guardrail_id VARCHAR(36) NOT NULL, 
	execution_order INTEGER, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT guardrail_configs_pk PRIMARY KEY (endpoint_id, guardrail_id), 
	CONSTRAINT fk_guardrail_configs_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE CASCADE, 
	CONSTRAINT fk_guardrail_configs_guardrail_id FOREIGN KEY(guardrail_id) REFERENCES guardrails (guardrail_id) ON DELETE CASCADE
);
CREATE TABLE guardrails (
	guardrail_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	scorer_version INTEGER NOT NULL, 
	stage VARCHAR(32) NOT NULL, 
	action VARCHAR(32) NOT NULL, 
	action_endpoint_id VARCHAR(36), 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT guardrails_pk PRIMARY KEY (guardrail_id), 
	CONSTRAINT fk_guardrails_scorer_version FOREIGN KEY(scorer_id, scorer_version) REFERENCES scorer_versions (scorer_id, scorer_version), 
	CONSTRAINT fk_guardrails_action_endpoint_id FOREIGN KEY(action_endpoint_id) REFERENCES endpoints (endpoint_id) ON DELETE SET NULL
);
CREATE TABLE input_tags (
	input_uuid VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	value VARCHAR(500) NOT NULL, 
	CONSTRAINT input_tags_pk PRIMARY KEY (input_uuid, name)
);
INSERT INTO "input_tags" VALUES('0f46d1ea56134affa83d57e7d892f837','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('0519615f3d6745089294d33c223d7865','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('320193d56d1e4a34b93d0aeb6a3e7233','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('dcc4286a90634debb3eaa1ec8740870d','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('c74914bb64c34d449696298743b1152d','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('ad0224a54f484bbeb165a3f04dfc4ced','mlflow.data.context','training');
INSERT INTO "input_tags" VALUES('8ec8068e73794b3a82bbaa6c15fc13e5','mlflow.data.context','training');
CREATE TABLE inputs (
	input_uuid VARCHAR(36) NOT NULL, 
	source_type VARCHAR(36) NOT NULL, 
	source_id VARCHAR(36) NOT NULL, 
	destination_type VARCHAR(36) NOT NULL, 
	destination_id VARCHAR(36) NOT NULL, step BIGINT DEFAULT '0' NOT NULL, 
	CONSTRAINT inputs_pk PRIMARY KEY (source_type, source_id, destination_type, destination_id)
);
INSERT INTO "inputs" VALUES('0f46d1ea56134affa83d57e7d892f837','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','e4eabe4d4b1c463ea9b2d6e74a25d267',0);
INSERT INTO "inputs" VALUES('0519615f3d6745089294d33c223d7865','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','046552bdcd4f49ca8b492324aeefe6af',0);
INSERT INTO "inputs" VALUES('320193d56d1e4a34b93d0aeb6a3e7233','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','8cfaec4bd9064eff8d393bb1741e679c',0);
INSERT INTO "inputs" VALUES('dcc4286a90634debb3eaa1ec8740870d','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','74fadb2091454e0c81df3a2959c28b99',0);
INSERT INTO "inputs" VALUES('c74914bb64c34d449696298743b1152d','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','eb7f0b97da0b4efa9f081bf064ecb83b',0);
INSERT INTO "inputs" VALUES('ad0224a54f484bbeb165a3f04dfc4ced','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','10f82a5c05f24f46bca6d692b1b8925e',0);
INSERT INTO "inputs" VALUES('8ec8068e73794b3a82bbaa6c15fc13e5','DATASET','371055d5c70e48558c1162f4b8a5fb4f','RUN','4a8ba643477c4df2b5f21eaa5935df59',0);
CREATE TABLE issue_categories (
	issue_id VARCHAR(36) NOT NULL, 
	category_hash VARCHAR(64) NOT NULL, 
	category TEXT NOT NULL, 
	CONSTRAINT issue_categories_pk PRIMARY KEY (issue_id, category_hash), 
	CONSTRAINT fk_issue_categories_issue_id FOREIGN KEY(issue_id) REFERENCES issues (issue_id) ON DELETE CASCADE
);
CREATE TABLE issues (
	issue_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	description TEXT NOT NULL, 
	status VARCHAR(50) NOT NULL, 
	severity VARCHAR(50), 
	root_causes TEXT, 
	source_run_id VARCHAR(32), 
	categories TEXT, 
	created_timestamp BIGINT NOT NULL, 
	last_updated_timestamp BIGINT NOT NULL, 
	created_by VARCHAR(255), last_seen_timestamp BIGINT, last_updated_by VARCHAR(255), metadata TEXT, 
	CONSTRAINT issues_pk PRIMARY KEY (issue_id), 
	CONSTRAINT fk_issues_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT fk_issues_source_run_id FOREIGN KEY(source_run_id) REFERENCES runs (run_uuid) ON DELETE SET NULL
);
CREATE TABLE job_locks (
	lock_key VARCHAR(255) NOT NULL, 
	job_id VARCHAR(36) NOT NULL, 
	acquired_at BIGINT NOT NULL, 
	CONSTRAINT job_locks_pk PRIMARY KEY (lock_key), 
	CONSTRAINT fk_job_locks_job_id FOREIGN KEY(job_id) REFERENCES jobs (id) ON DELETE CASCADE
);
CREATE TABLE "jobs" (
	id VARCHAR(36) NOT NULL, 
	creation_time BIGINT NOT NULL, 
	job_name VARCHAR(500) NOT NULL, 
	params TEXT NOT NULL, 
	timeout FLOAT, 
	status INTEGER NOT NULL, 
	result TEXT, 
	retry_count INTEGER NOT NULL, 
	last_update_time BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, status_details JSON, creator VARCHAR(255), executor_backend VARCHAR(255), lease_expires_at BIGINT, status_message TEXT, progress JSON, progress_updated_at BIGINT, token_hash VARCHAR(64), scoped_permissions JSON, next_attempt_at BIGINT, 
	CONSTRAINT jobs_pk PRIMARY KEY (id)
);
CREATE TABLE label_schemas (
	schema_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	type VARCHAR(16) NOT NULL, 
	instruction TEXT, 
	enable_comment BOOLEAN DEFAULT '0' NOT NULL, 
	input_type VARCHAR(32) NOT NULL, 
	input_config TEXT NOT NULL, 
	created_by VARCHAR(255), 
	created_time BIGINT NOT NULL, 
	last_update_time BIGINT NOT NULL, 
	is_default BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT label_schemas_pk PRIMARY KEY (schema_id), 
	CONSTRAINT fk_label_schemas_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT uq_label_schemas_exp_name UNIQUE (experiment_id, name)
);
CREATE TABLE "latest_metrics" (
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT NOT NULL, 
	timestamp BIGINT, 
	step BIGINT NOT NULL, 
	is_nan BOOLEAN NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT latest_metric_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid), 
	CHECK (is_nan IN (0, 1))
);
INSERT INTO "latest_metrics" VALUES('epoch',3.0,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('rate',8.63143305510922142706e-04,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/train_s',9.75262160000056610442e-02,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/val_s',2.14893200000005890615e-02,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/test_s',4.19480589998784125782e-02,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/elapsed_s',1.60963594999884662684e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/home/miou',5.16608652931522915885e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/home/iou/ground',8.60139860139860101817e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/home/iou/building',0.0,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/home/iou/vegetation',6.89686098654708534816e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/miou',5.16608652931522915885e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/iou/ground',8.60139860139860101817e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/iou/building',0.0,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/iou/vegetation',6.89686098654708534816e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/block/ground',8.60139860139860101817e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/block/building',0.0,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/block/vegetation',6.89686098654708534816e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('train/loss',6.80564826726913429943e-01,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/home/miou',4.18367868558661815114e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/home/iou/ground',9.01121304791029587022e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/home/iou/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/home/iou/vegetation',3.53982300884955747299e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/miou',4.18367868558661815114e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/iou/ground',9.01121304791029587022e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/iou/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/iou/vegetation',3.53982300884955747299e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/block/ground',9.01121304791029587022e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/block/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/block/vegetation',3.53982300884955747299e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('val/loss',0.623317539691925,1798885541866,3,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/north/miou',4.41845552328970658795e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/north/iou/ground',9.10807974816369325665e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/north/iou/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/north/iou/vegetation',4.1472868217054265072e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/south/miou',4.39727698422067436734e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/south/iou/ground',0.868020304568528,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/south/iou/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/south/iou/vegetation',4.51162790697674398465e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/miou',4.40786625375519047764e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/iou/ground',8.89414139692448646457e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/iou/building',0.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/iou/vegetation',4.32945736434108496837e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/block/north',4.41845552328970658795e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('test/block/south',4.39727698422067436734e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('system/memory_pct',1.84631307050535808933e+00,1798885541866,0,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('system/host_mb',445.01171875,1798885541866,0,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('format',1.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('parameters',275.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('epochs',3.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('best_epoch',3.0,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/total_s',1.60963594999884662684e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/best_s',1.60963594999884662684e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/step_ms',1.87741199999891250627e+00,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/compile_s',7.03050202999975226703e-01,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('memory/mean_mb',445.01171875,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('memory/peak_mb',445.01171875,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('memory/mean_pct',1.84631307050535808933e+00,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('memory/peak_pct',1.84631307050535808933e+00,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/final_s',4.86118389999319333583e-02,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('time/prepare_s',1.96622040000420383876e-02,1798885542630,4,0,'046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "latest_metrics" VALUES('epoch',3.0,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('rate',8.63143305510922142706e-04,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/train_s',0.0972700749998694,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/val_s',2.23867039999277039896e-02,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/test_s',4.11834530000305676367e-02,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/elapsed_s',1.60840231999827665276e-01,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/home/miou',0.453998319086567,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/home/iou/ground',7.6397515527950310421e-01,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/home/iou/building',0.0,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/home/iou/vegetation',0.598019801980198,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/miou',0.453998319086567,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/iou/ground',7.6397515527950310421e-01,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/iou/building',0.0,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/iou/vegetation',0.598019801980198,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/block/ground',7.6397515527950310421e-01,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/block/building',0.0,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/block/vegetation',0.598019801980198,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('train/loss',1.03082757592201224028e+00,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/home/miou',4.21515535583976641564e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/home/iou/ground',8.40304182509505670495e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/home/iou/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/home/iou/vegetation',4.24242424242424254199e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/miou',4.21515535583976641564e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/iou/ground',8.40304182509505670495e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/iou/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/iou/vegetation',4.24242424242424254199e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/block/ground',8.40304182509505670495e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/block/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/block/vegetation',4.24242424242424254199e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('val/loss',1.02564826607704162597e+00,1798885543700,3,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/north/miou',0.41288137084534,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/north/iou/ground',8.066914498141264378e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/north/iou/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/north/iou/vegetation',4.31952662721893476671e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/south/miou',4.17971371057928919867e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/south/iou/ground',8.12737642585551367524e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/south/iou/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/south/iou/vegetation',4.41176470588235281056e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/miou',4.15426370951634482686e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/iou/ground',0.809714546199839,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/iou/building',0.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/iou/vegetation',4.36564566655064378863e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/block/north',0.41288137084534,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('test/block/south',4.17971371057928919867e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('system/memory_pct',1.84559997679204101928e+00,1798885543701,0,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('system/host_mb',444.83984375,1798885543701,0,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('format',1.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('parameters',37.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('epochs',3.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('best_epoch',3.0,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/total_s',1.60840231999827665276e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/best_s',1.60840231999827665276e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/step_ms',1.8532914999696004088e+00,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/compile_s',5.30399794999993901001e-01,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('memory/mean_mb',444.83984375,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('memory/peak_mb',444.83984375,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('memory/mean_pct',1.84559997679204101928e+00,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('memory/peak_pct',1.84559997679204101928e+00,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/final_s',4.38222740001492638839e-02,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('time/prepare_s',1.6267125000013038516e-02,1798885544415,4,0,'8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "latest_metrics" VALUES('runs/ranked',2.0,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('runs/left_out',0.0,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('test_miou/own_networks_Pointwise',4.40786625375519047764e-01,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('test_miou/own_networks_narrow',4.15426370951634482686e-01,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('mean_rank/own_networks_Pointwise',1.0,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('mean_rank/own_networks_narrow',2.0,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('fr/own_networks_Pointwise',0.6666666667,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('fr/own_networks_narrow',0.3333333333,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('friedman/p',0.5,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('friedman/cd',1.38590382434967751557e+00,1798885546527,0,0,'e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "latest_metrics" VALUES('epoch',3.0,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('rate',8.63143305510922142706e-04,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/train_s',9.37994739999794546747e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/val_s',2.00527360000251064775e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/test_s',3.88607069999125087633e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/elapsed_s',1.52712916999917069915e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/home/miou',5.10315713177646679277e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/home/iou/ground',7.28793309438470759964e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/home/iou/building',1.39442231075697208736e-02,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/home/iou/vegetation',7.88209606986899569136e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/miou',5.10315713177646679277e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/iou/ground',7.28793309438470759964e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/iou/building',1.39442231075697208736e-02,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/iou/vegetation',7.88209606986899569136e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/block/ground',7.28793309438470759964e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/block/building',1.39442231075697208736e-02,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/block/vegetation',7.88209606986899569136e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('train/loss',6.70053553581237748559e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/home/miou',4.43533454251031133974e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/home/iou/ground',8.17761332099907534143e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/home/iou/building',5.37634408602150580536e-03,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/home/iou/vegetation',5.07462686567164200646e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/miou',4.43533454251031133974e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/iou/ground',8.17761332099907534143e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/iou/building',5.37634408602150580536e-03,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/iou/vegetation',5.07462686567164200646e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/block/ground',8.17761332099907534143e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/block/building',5.37634408602150580536e-03,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/block/vegetation',5.07462686567164200646e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('val/loss',5.27742216984430911885e-01,1798885548544,3,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/north/miou',4.2724270676891989984e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/north/iou/ground',8.18096135721017914121e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/north/iou/building',4.16666666666666643537e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/north/iou/vegetation',4.21965317919075155739e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/south/miou',4.94915129151291488529e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/south/iou/ground',7.88745387453874569061e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/south/iou/building',0.0,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/south/iou/vegetation',0.696,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/miou',4.61078917960105694184e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/iou/ground',8.03420761587446241591e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/iou/building',2.08333333333333321768e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/iou/vegetation',5.58982658959537581644e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/block/north',4.2724270676891989984e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('test/block/south',4.94915129151291488529e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('system/memory_pct',1.84665341068671406965e+00,1798885548546,0,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('system/host_mb',445.09375,1798885548546,0,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('format',1.0,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('parameters',275.0,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('epochs',3.0,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('best_epoch',3.0,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/total_s',1.52712916999917069915e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/best_s',1.52712916999917069915e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/step_ms',2.29492000005393492756e+00,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/compile_s',6.42023535000134870642e-01,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('memory/mean_mb',445.09375,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('memory/peak_mb',445.09375,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('memory/mean_pct',1.84665341068671406965e+00,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('memory/peak_pct',1.84665341068671406965e+00,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/final_s',7.13263779998669633641e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('time/prepare_s',1.26626240000859979772e-02,1798885549336,4,0,'eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "latest_metrics" VALUES('epoch',3.0,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('rate',8.63143305510922142706e-04,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/train_s',9.67086020000351709313e-02,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/val_s',2.10677409997970244148e-02,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/test_s',0.0412468130000434,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/elapsed_s',1.59023155999875598354e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/home/miou',5.32314965583628674217e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/home/iou/ground',8.42681258549931588852e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/home/iou/building',7.93650793650793606737e-03,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/home/iou/vegetation',7.46327130264446636509e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/miou',5.32314965583628674217e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/iou/ground',8.42681258549931588852e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/iou/building',7.93650793650793606737e-03,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/iou/vegetation',7.46327130264446636509e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/block/ground',8.42681258549931588852e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/block/building',7.93650793650793606737e-03,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/block/vegetation',7.46327130264446636509e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('train/loss',6.61065357923507734838e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/home/miou',4.41066338382172962173e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/home/iou/ground',8.59922178988326901816e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/home/iou/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/home/iou/vegetation',4.63276836158192095727e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/miou',4.41066338382172962173e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/iou/ground',8.59922178988326901816e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/iou/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/iou/vegetation',4.63276836158192095727e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/block/ground',8.59922178988326901816e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/block/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/block/vegetation',4.63276836158192095727e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/loss',5.77873359123865726338e-01,1798885550717,3,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/north/miou',4.44468802849038502333e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/north/iou/ground',8.77654196157735100314e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/north/iou/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/north/iou/vegetation',4.55752212389380517709e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/south/miou',4.99393939393939445547e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/south/iou/ground',8.18181818181818232282e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/south/iou/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/south/iou/vegetation',0.68,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/miou',0.471931371121489,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/iou/ground',8.47918007169776721809e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/iou/building',0.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/iou/vegetation',5.67876106194690311035e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/block/north',4.44468802849038502333e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('test/block/south',4.99393939393939445547e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('system/memory_pct',1.8468478907903460584e+00,1798885550715,0,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('system/host_mb',445.140625,1798885550715,0,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('format',1.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('parameters',275.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('epochs',3.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('best_epoch',3.0,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/total_s',1.59023155999875598354e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/best_s',1.59023155999875598354e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/step_ms',1.98539400003028276842e+00,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/compile_s',6.90087987999959295848e-01,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('memory/mean_mb',445.140625,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('memory/peak_mb',445.140625,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('memory/mean_pct',1.8468478907903460584e+00,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('memory/peak_pct',1.8468478907903460584e+00,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/final_s',4.48601110001618508249e-02,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('time/prepare_s',1.55822499998521379893e-02,1798885551422,4,0,'10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "latest_metrics" VALUES('val/miou',4.43533454251031133974e-01,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('test/miou',4.61078917960105694184e-01,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('trials/complete',2.0,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('trials/pruned',0.0,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('trials/fail',0.0,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('best_trial',0.0,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('epochs',6.0,1798885552481,2,0,'74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "latest_metrics" VALUES('epoch',2.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('rate',4.99999999999999923672e-03,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('time/train_s',3.16577659998529270524e-02,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('time/val_s',2.82133299992892716545e-03,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('time/test_s',0.00526312300007703,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('time/elapsed_s',1.18650371999592607608e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/home/miou',4.69805836879818361495e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/home/iou/ground',7.48966087675765113118e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/home/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/home/iou/vegetation',6.60451422963689860345e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/miou',4.69805836879818361495e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/iou/ground',7.48966087675765113118e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/iou/vegetation',6.60451422963689860345e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/block/ground',7.48966087675765113118e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/block/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/block/vegetation',6.60451422963689860345e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('train/loss',7.9884535074234008789e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/home/miou',4.57940941739824414202e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/home/iou/ground',0.859537110933759,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/home/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/home/iou/vegetation',5.14285714285714234961e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/miou',4.57940941739824414202e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/iou/ground',0.859537110933759,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/iou/vegetation',5.14285714285714234961e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/block/ground',0.859537110933759,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/block/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/block/vegetation',5.14285714285714234961e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('val/loss',6.44398758808771732198e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/north/miou',4.43530950178871119504e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/north/iou/ground',8.14528593508500819986e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/north/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/north/iou/vegetation',5.16064257028112427505e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/south/miou',0.484350713293912,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/south/iou/ground',7.89277736411020058859e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/south/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/south/iou/vegetation',6.63774403470715812503e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/miou',4.63940831736391556816e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/iou/ground',8.01903164959760439423e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/iou/building',0.0,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/iou/vegetation',5.89919330249414120004e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/block/north',4.43530950178871119504e-01,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('test/block/south',0.484350713293912,1798885552941,2,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('system/memory_pct',2.93478579718285859101e+00,1798885552958,0,0,'4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "latest_metrics" VALUES('system/host_mb',707.36328125,1798885552958,0,0,'4a8ba643477c4df2b5f21eaa5935df59');
CREATE TABLE logged_model_metrics (
	model_id VARCHAR(36) NOT NULL, 
	metric_name VARCHAR(500) NOT NULL, 
	metric_timestamp_ms BIGINT NOT NULL, 
	metric_step BIGINT NOT NULL, 
	metric_value FLOAT, 
	experiment_id INTEGER NOT NULL, 
	run_id VARCHAR(32) NOT NULL, 
	dataset_uuid VARCHAR(36), 
	dataset_name VARCHAR(500), 
	dataset_digest VARCHAR(36), 
	CONSTRAINT logged_model_metrics_pk PRIMARY KEY (model_id, metric_name, metric_timestamp_ms, metric_step, run_id), 
	CONSTRAINT fk_logged_model_metrics_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_metrics_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE, 
	CONSTRAINT fk_logged_model_metrics_run_id FOREIGN KEY(run_id) REFERENCES runs (run_uuid) ON DELETE CASCADE
);
CREATE TABLE logged_model_params (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	param_key VARCHAR(255) NOT NULL, 
	param_value TEXT NOT NULL, 
	CONSTRAINT logged_model_params_pk PRIMARY KEY (model_id, param_key), 
	CONSTRAINT fk_logged_model_params_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_params_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE
);
CREATE TABLE logged_model_tags (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	tag_key VARCHAR(255) NOT NULL, 
	tag_value TEXT NOT NULL, 
	CONSTRAINT logged_model_tags_pk PRIMARY KEY (model_id, tag_key), 
	CONSTRAINT fk_logged_model_tags_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_logged_model_tags_model_id FOREIGN KEY(model_id) REFERENCES logged_models (model_id) ON DELETE CASCADE
);
CREATE TABLE logged_models (
	model_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(500) NOT NULL, 
	artifact_location VARCHAR(1000) NOT NULL, 
	creation_timestamp_ms BIGINT NOT NULL, 
	last_updated_timestamp_ms BIGINT NOT NULL, 
	status INTEGER NOT NULL, 
	lifecycle_stage VARCHAR(32), 
	model_type VARCHAR(500), 
	source_run_id VARCHAR(32), 
	status_message VARCHAR(1000), 
	CONSTRAINT logged_models_pk PRIMARY KEY (model_id), 
	CONSTRAINT logged_models_lifecycle_stage_check CHECK (lifecycle_stage IN ('active', 'deleted')), 
	CONSTRAINT fk_logged_models_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE mcp_access_endpoints (
	id VARCHAR(36) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	server_name VARCHAR(256) NOT NULL, 
	server_version VARCHAR(128), 
	server_alias VARCHAR(256), 
	url VARCHAR(2048) NOT NULL, 
	transport_type VARCHAR(32) DEFAULT 'streamable-http' NOT NULL, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_access_endpoints_pk PRIMARY KEY (id), 
	CONSTRAINT mcp_access_endpoints_server_fkey FOREIGN KEY(workspace, server_name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_aliases (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	alias VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	CONSTRAINT mcp_server_aliases_pk PRIMARY KEY (workspace, name, alias), 
	CONSTRAINT mcp_server_aliases_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT mcp_server_tags_pk PRIMARY KEY (workspace, name, "key"), 
	CONSTRAINT mcp_server_tags_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_version_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	CONSTRAINT mcp_server_version_tags_pk PRIMARY KEY (workspace, name, version, "key"), 
	CONSTRAINT mcp_server_version_tags_version_fkey FOREIGN KEY(workspace, name, version) REFERENCES mcp_server_versions (workspace, name, version) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_server_versions (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	version VARCHAR(128) NOT NULL, 
	version_major INTEGER NOT NULL, 
	version_minor INTEGER NOT NULL, 
	version_patch INTEGER NOT NULL, 
	version_prerelease_sort_key VARCHAR(512) NOT NULL, 
	server_json JSON NOT NULL, 
	status VARCHAR(20) DEFAULT 'draft' NOT NULL, 
	tools JSON, 
	source VARCHAR(512), 
	connect_options JSON, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_server_versions_pk PRIMARY KEY (workspace, name, version), 
	CONSTRAINT mcp_server_versions_server_fkey FOREIGN KEY(workspace, name) REFERENCES mcp_servers (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE mcp_servers (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	display_name VARCHAR(256), 
	description TEXT, 
	icons JSON, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT mcp_servers_pk PRIMARY KEY (workspace, name)
);
CREATE TABLE "metrics" (
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT NOT NULL, 
	timestamp BIGINT NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	step BIGINT DEFAULT '0' NOT NULL, 
	is_nan BOOLEAN DEFAULT '0' NOT NULL, 
	CONSTRAINT metric_pk PRIMARY KEY ("key", timestamp, step, run_uuid, value, is_nan), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid), 
	CHECK (is_nan IN (0, 1))
);
INSERT INTO "metrics" VALUES('epoch',1.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('rate',8.47087526044512477418e-03,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('time/train_s',3.44619160000547708477e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('time/val_s',1.59163759999501053243e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('time/test_s',3.13411610000002838205e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',8.17194530000051599927e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/home/miou',2.68560764342363256229e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',5.25827280064568247652e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',9.76163450624290551793e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',1.82238667900092493612e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/miou',2.68560764342363256229e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/iou/ground',5.25827280064568247652e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/iou/building',9.76163450624290551793e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',1.82238667900092493612e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/block/ground',5.25827280064568247652e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/block/building',9.76163450624290551793e-02,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',1.82238667900092493612e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('train/loss',9.94319701194763205798e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/home/miou',0.342084134834822,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.07156927117531197701e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',3.19095477386934667229e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/miou',0.342084134834822,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.07156927117531197701e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',3.19095477386934667229e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.07156927117531197701e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',3.19095477386934667229e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('val/loss',7.77211636304855346679e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.20862185088968632218e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',6.92055154300722286109e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',2.70531400966183555034e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.22184711839884208028e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.0291777188328907755e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',5.63636363636363602047e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/miou',3.71523448464426420123e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/iou/ground',6.97486463092005681829e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.17083882301273578541e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/block/north',3.20862185088968632218e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('test/block/south',4.22184711839884208028e-01,1798885541774,'046552bdcd4f49ca8b492324aeefe6af',1,0);
INSERT INTO "metrics" VALUES('epoch',2.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('rate',4.99999999999999923672e-03,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('time/train_s',3.16544489999159850412e-02,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('time/val_s',2.81550099998639780096e-03,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('time/test_s',5.35140900001351838e-03,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.21540811999921061214e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/home/miou',4.69805836879818361495e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.48966087675765113118e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',6.60451422963689860345e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/miou',4.69805836879818361495e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.48966087675765113118e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',6.60451422963689860345e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.48966087675765113118e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',6.60451422963689860345e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('train/loss',7.9884535074234008789e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.57940941739824414202e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.859537110933759,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.14285714285714234961e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/miou',4.57940941739824414202e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.859537110933759,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.14285714285714234961e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.859537110933759,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.14285714285714234961e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('val/loss',6.44398758808771732198e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.43530950178871119504e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.14528593508500819986e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',5.16064257028112427505e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/south/miou',0.484350713293912,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.89277736411020058859e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',6.63774403470715812503e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.63940831736391556816e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.01903164959760439423e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.89919330249414120004e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/block/north',4.43530950178871119504e-01,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('test/block/south',0.484350713293912,1798885541820,'046552bdcd4f49ca8b492324aeefe6af',2,0);
INSERT INTO "metrics" VALUES('epoch',3.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('rate',8.63143305510922142706e-04,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('time/train_s',3.14098510000349051551e-02,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('time/val_s',2.75744300006408593617e-03,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('time/test_s',0.00525548899986461,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.60963594999884662684e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/home/miou',5.16608652931522915885e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',8.60139860139860101817e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',6.89686098654708534816e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/miou',5.16608652931522915885e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/iou/ground',8.60139860139860101817e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',6.89686098654708534816e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/block/ground',8.60139860139860101817e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',6.89686098654708534816e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('train/loss',6.80564826726913429943e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.69381426769242882102e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.881342062193126,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.26802218114602593956e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/miou',4.69381426769242882102e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.881342062193126,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.26802218114602593956e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.881342062193126,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.26802218114602593956e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('val/loss',0.623317539691925,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.55182844389556862108e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.48631239935587755596e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',5.16917293233082664194e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.82303125628384066203e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',8.01815431164901615268e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',6.45093945720250472319e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/miou',4.68742985008970491911e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.25223335550244740943e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.81005619476666623768e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/block/north',4.55182844389556862108e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('test/block/south',4.82303125628384066203e-01,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',3,0);
INSERT INTO "metrics" VALUES('system/memory_pct',1.84631307050535808933e+00,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',0,0);
INSERT INTO "metrics" VALUES('system/host_mb',445.01171875,1798885541866,'046552bdcd4f49ca8b492324aeefe6af',0,0);
INSERT INTO "metrics" VALUES('format',1.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('parameters',275.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('epochs',3.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('best_epoch',3.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/total_s',1.60963594999884662684e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/best_s',1.60963594999884662684e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/step_ms',1.87741199999891250627e+00,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/compile_s',7.03050202999975226703e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/train_s',9.75262160000056610442e-02,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/val_s',2.14893200000005890615e-02,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/test_s',4.19480589998784125782e-02,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('memory/mean_mb',445.01171875,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('memory/peak_mb',445.01171875,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('memory/mean_pct',1.84631307050535808933e+00,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('memory/peak_pct',1.84631307050535808933e+00,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.18367868558661815114e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',9.01121304791029587022e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',3.53982300884955747299e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/miou',4.18367868558661815114e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/iou/ground',9.01121304791029587022e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',3.53982300884955747299e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/block/ground',9.01121304791029587022e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',3.53982300884955747299e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.41845552328970658795e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',9.10807974816369325665e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.1472868217054265072e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.39727698422067436734e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',0.868020304568528,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',4.51162790697674398465e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/miou',4.40786625375519047764e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.89414139692448646457e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.32945736434108496837e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/block/north',4.41845552328970658795e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('test/block/south',4.39727698422067436734e-01,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/final_s',4.86118389999319333583e-02,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('time/prepare_s',1.96622040000420383876e-02,1798885542630,'046552bdcd4f49ca8b492324aeefe6af',4,0);
INSERT INTO "metrics" VALUES('epoch',1.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('rate',8.47087526044512477418e-03,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('time/train_s',3.42446479999125585891e-02,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('time/val_s',1.51622420000876445556e-02,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('time/test_s',3.08126899999479064717e-02,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',8.02195799999481096165e-02,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/home/miou',1.87836279342986106621e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',2.4731759656652360646e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',3.16191241462434713405e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/miou',1.87836279342986106621e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/iou/ground',2.4731759656652360646e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',3.16191241462434713405e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/block/ground',2.4731759656652360646e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',3.16191241462434713405e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('train/loss',1.06908712387084969819e+00,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/home/miou',3.96981716066084511229e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.778179190751445,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.12765957446808495756e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/miou',3.96981716066084511229e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.778179190751445,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.12765957446808495756e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.778179190751445,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.12765957446808495756e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('val/loss',1.0531814297040302808e+00,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/north/miou',0.376385267023624,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.44876325088339230617e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',3.84279475982532758848e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.37630097910723936394e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.3949579831932776841e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',0.573394495412844,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/miou',0.407007682467174,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.42186061703833499514e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.7883698569768839981e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/block/north',0.376385267023624,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('test/block/south',4.37630097910723936394e-01,1798885543604,'8cfaec4bd9064eff8d393bb1741e679c',1,0);
INSERT INTO "metrics" VALUES('epoch',2.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('rate',4.99999999999999923672e-03,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('time/train_s',3.17892719999690598342e-02,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('time/val_s',4.44324499994763755239e-03,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('time/test_s',5.25646999994933139532e-03,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.21708566999814138398e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/home/miou',4.16167672086482420823e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.03689320388349526247e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',5.44813695871097736223e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/miou',4.16167672086482420823e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.03689320388349526247e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',5.44813695871097736223e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.03689320388349526247e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',5.44813695871097736223e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('train/loss',1.05513715744018554687e+00,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/home/miou',0.400460963589419,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.81000725163161657604e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.20382165605095559079e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/miou',0.400460963589419,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.81000725163161657604e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.20382165605095559079e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.81000725163161657604e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.20382165605095559079e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('val/loss',1.0313853621482849121e+00,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.8464186310294934401e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.49111584932480423226e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.04814004376367608806e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.45627634978920161845e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',0.743859649122807,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',5.93023255813953542592e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.15134749040934725172e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.46485617027643710841e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.98918630095160575699e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/block/north',3.8464186310294934401e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('test/block/south',4.45627634978920161845e-01,1798885543653,'8cfaec4bd9064eff8d393bb1741e679c',2,0);
INSERT INTO "metrics" VALUES('epoch',3.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('rate',8.63143305510922142706e-04,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('time/train_s',3.1236154999987775227e-02,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('time/val_s',2.78121699989242188166e-03,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('time/test_s',0.00511429300013333,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.60840231999827665276e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/home/miou',0.453998319086567,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.6397515527950310421e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',0.598019801980198,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/miou',0.453998319086567,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.6397515527950310421e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',0.598019801980198,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.6397515527950310421e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',0.598019801980198,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('train/loss',1.03082757592201224028e+00,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.10972408760019336515e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.94247787610619426779e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.38669438669438693789e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/miou',4.10972408760019336515e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.94247787610619426779e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.38669438669438693789e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.94247787610619426779e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.38669438669438693789e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('val/loss',1.02564826607704162597e+00,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.97051326933588855094e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.6710334788937406536e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.24050632911392388901e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.46093150368189028665e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',0.752306600425834,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',5.85972850678733059304e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/miou',4.21572238650888941879e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.59704974157604073781e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.05011741795062696347e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/block/north',3.97051326933588855094e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('test/block/south',4.46093150368189028665e-01,1798885543700,'8cfaec4bd9064eff8d393bb1741e679c',3,0);
INSERT INTO "metrics" VALUES('system/memory_pct',1.84559997679204101928e+00,1798885543701,'8cfaec4bd9064eff8d393bb1741e679c',0,0);
INSERT INTO "metrics" VALUES('system/host_mb',444.83984375,1798885543701,'8cfaec4bd9064eff8d393bb1741e679c',0,0);
INSERT INTO "metrics" VALUES('format',1.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('parameters',37.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('epochs',3.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('best_epoch',3.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/total_s',1.60840231999827665276e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/best_s',1.60840231999827665276e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/step_ms',1.8532914999696004088e+00,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/compile_s',5.30399794999993901001e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/train_s',0.0972700749998694,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/val_s',2.23867039999277039896e-02,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/test_s',4.11834530000305676367e-02,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('memory/mean_mb',444.83984375,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('memory/peak_mb',444.83984375,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('memory/mean_pct',1.84559997679204101928e+00,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('memory/peak_pct',1.84559997679204101928e+00,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.21515535583976641564e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',8.40304182509505670495e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.24242424242424254199e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/miou',4.21515535583976641564e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/iou/ground',8.40304182509505670495e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.24242424242424254199e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/block/ground',8.40304182509505670495e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.24242424242424254199e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/north/miou',0.41288137084534,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.066914498141264378e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.31952662721893476671e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.17971371057928919867e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',8.12737642585551367524e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',4.41176470588235281056e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/miou',4.15426370951634482686e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/iou/ground',0.809714546199839,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.36564566655064378863e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/block/north',0.41288137084534,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('test/block/south',4.17971371057928919867e-01,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/final_s',4.38222740001492638839e-02,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('time/prepare_s',1.6267125000013038516e-02,1798885544415,'8cfaec4bd9064eff8d393bb1741e679c',4,0);
INSERT INTO "metrics" VALUES('runs/ranked',2.0,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('runs/left_out',0.0,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('test_miou/own_networks_Pointwise',4.40786625375519047764e-01,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('test_miou/own_networks_narrow',4.15426370951634482686e-01,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('mean_rank/own_networks_Pointwise',1.0,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('mean_rank/own_networks_narrow',2.0,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('fr/own_networks_Pointwise',0.6666666667,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('fr/own_networks_narrow',0.3333333333,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('friedman/p',0.5,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('friedman/cd',1.38590382434967751557e+00,1798885546527,'e4eabe4d4b1c463ea9b2d6e74a25d267',0,0);
INSERT INTO "metrics" VALUES('epoch',1.0,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('rate',8.47087526044512477418e-03,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('time/train_s',0.0329795049999575,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('time/val_s',1.4512002999936157721e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('time/test_s',2.84404999999878782546e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',7.59320079998815344879e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/home/miou',3.01429903110461860915e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',5.86360739324410462636e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',2.0795454545454544748e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',1.0997442455242967263e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/miou',3.01429903110461860915e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/iou/ground',5.86360739324410462636e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/iou/building',2.0795454545454544748e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',1.0997442455242967263e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/block/ground',5.86360739324410462636e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/block/building',2.0795454545454544748e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',1.0997442455242967263e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('train/loss',9.46684986352920532226e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/home/miou',3.33236683063963090578e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.34970364098221806692e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',3.09734513274336278887e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',2.33766233766233760826e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/miou',3.33236683063963090578e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.34970364098221806692e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/iou/building',3.09734513274336278887e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',2.33766233766233760826e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.34970364098221806692e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/block/building',3.09734513274336278887e-02,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',2.33766233766233760826e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('val/loss',6.88132484753926632059e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.18880899625380742623e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.19895287958115193127e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',9.25925925925925874526e-03,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',2.27488151658767762119e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/south/miou',3.02655999120606589158e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',6.56814449917898168784e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',5.39083557951482508774e-03,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',2.45762711864406790951e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/miou',3.10768449372993638135e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/iou/ground',6.88354868938006680956e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/iou/building',7.3250474193870419165e-03,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',2.36625431761587290413e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/block/north',3.18880899625380742623e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('test/block/south',3.02655999120606589158e-01,1798885548429,'eb7f0b97da0b4efa9f081bf064ecb83b',1,0);
INSERT INTO "metrics" VALUES('epoch',2.0,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('rate',4.99999999999999923672e-03,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('time/train_s',3.10639010001523274695e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('time/val_s',2.76229099995362048503e-03,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('time/test_s',5.26113899991287325974e-03,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.15019338999900355702e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/home/miou',4.56708635280063834915e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',6.98717948717948678094e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',2.49433106575963729756e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',6.46464646464646519596e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/miou',4.56708635280063834915e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/iou/ground',6.98717948717948678094e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/iou/building',2.49433106575963729756e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',6.46464646464646519596e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/block/ground',6.98717948717948678094e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/block/building',2.49433106575963729756e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',6.46464646464646519596e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('train/loss',7.8441670536994934082e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.18697817807894334674e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.776386404293381,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',4.86725663716814152537e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.31034482758620662856e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/miou',4.18697817807894334674e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.776386404293381,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/iou/building',4.86725663716814152537e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.31034482758620662856e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.776386404293381,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/block/building',4.86725663716814152537e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.31034482758620662856e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('val/loss',5.45263051986694335937e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.94550940312617892669e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.58969641214351398161e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',1.84331797235023041314e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',0.40625,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.06542632192085751086e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',6.82011935208866160174e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.00273224043715847,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',5.34883720930232509083e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.00546786252351849633e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.20490788211608723656e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/iou/building',1.05827100803303868203e-02,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.70566860465116254541e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/block/north',3.94550940312617892669e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('test/block/south',4.06542632192085751086e-01,1798885548488,'eb7f0b97da0b4efa9f081bf064ecb83b',2,0);
INSERT INTO "metrics" VALUES('epoch',3.0,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('rate',8.63143305510922142706e-04,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('time/train_s',2.97560679998696286929e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('time/val_s',2.77844200013532827142e-03,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('time/test_s',5.15906800001175724901e-03,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.52712916999917069915e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/home/miou',5.10315713177646679277e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.28793309438470759964e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',1.39442231075697208736e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',7.88209606986899569136e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/miou',5.10315713177646679277e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.28793309438470759964e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/iou/building',1.39442231075697208736e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',7.88209606986899569136e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.28793309438470759964e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/block/building',1.39442231075697208736e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',7.88209606986899569136e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('train/loss',6.70053553581237748559e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.44294427823191784288e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.97794117647058875775e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',4.84581497797356847145e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.86631016042780750741e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/miou',4.44294427823191784288e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.97794117647058875775e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/iou/building',4.84581497797356847145e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.86631016042780750741e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.97794117647058875775e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/block/building',4.84581497797356847145e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.86631016042780750741e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('val/loss',5.27742216984430911885e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.07114626681587321588e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',7.68872320596458491692e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',3.25581395348837204783e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.19913419913419905249e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.15275327480321088113e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',6.86695278969957079162e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',2.73972602739726029535e-03,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',0.556390977443609,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/miou',4.11194977080954204851e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.27783799783207729916e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/iou/building',1.76489327811404916879e-02,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.88152198678514448459e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/block/north',4.07114626681587321588e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('test/block/south',4.15275327480321088113e-01,1798885548544,'eb7f0b97da0b4efa9f081bf064ecb83b',3,0);
INSERT INTO "metrics" VALUES('system/memory_pct',1.84665341068671406965e+00,1798885548546,'eb7f0b97da0b4efa9f081bf064ecb83b',0,0);
INSERT INTO "metrics" VALUES('system/host_mb',445.09375,1798885548546,'eb7f0b97da0b4efa9f081bf064ecb83b',0,0);
INSERT INTO "metrics" VALUES('format',1.0,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('parameters',275.0,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('epochs',3.0,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('best_epoch',3.0,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/total_s',1.52712916999917069915e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/best_s',1.52712916999917069915e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/step_ms',2.29492000005393492756e+00,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/compile_s',6.42023535000134870642e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/train_s',9.37994739999794546747e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/val_s',2.00527360000251064775e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/test_s',3.88607069999125087633e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('memory/mean_mb',445.09375,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('memory/peak_mb',445.09375,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('memory/mean_pct',1.84665341068671406965e+00,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('memory/peak_pct',1.84665341068671406965e+00,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.43533454251031133974e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',8.17761332099907534143e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',5.37634408602150580536e-03,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.07462686567164200646e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/miou',4.43533454251031133974e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/iou/ground',8.17761332099907534143e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/iou/building',5.37634408602150580536e-03,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.07462686567164200646e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/block/ground',8.17761332099907534143e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/block/building',5.37634408602150580536e-03,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.07462686567164200646e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.2724270676891989984e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.18096135721017914121e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',4.16666666666666643537e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.21965317919075155739e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.94915129151291488529e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.88745387453874569061e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',0.696,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/miou',4.61078917960105694184e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.03420761587446241591e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/iou/building',2.08333333333333321768e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.58982658959537581644e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/block/north',4.2724270676891989984e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('test/block/south',4.94915129151291488529e-01,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/final_s',7.13263779998669633641e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('time/prepare_s',1.26626240000859979772e-02,1798885549336,'eb7f0b97da0b4efa9f081bf064ecb83b',4,0);
INSERT INTO "metrics" VALUES('epoch',1.0,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('rate',8.47087526044512477418e-03,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('time/train_s',3.31719960001919389469e-02,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('time/val_s',1.54840459999832091853e-02,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('time/test_s',3.07668740001645346637e-02,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',7.9422916000339682796e-02,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/home/miou',2.82893332948228659606e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',5.48927038626609409277e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',1.10741971207087480655e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',0.189010989010989,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/miou',2.82893332948228659606e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/iou/ground',5.48927038626609409277e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/iou/building',1.10741971207087480655e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',0.189010989010989,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/block/ground',5.48927038626609409277e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/block/building',1.10741971207087480655e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',0.189010989010989,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('train/loss',9.75969123840332075658e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/home/miou',3.47158126132549149645e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.21147847785402418274e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.004,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',3.16326530612244916085e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/miou',3.47158126132549149645e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.21147847785402418274e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.004,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',3.16326530612244916085e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.21147847785402418274e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/block/building',0.004,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',3.16326530612244916085e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('val/loss',7.33998060226440429687e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.23557470878408248715e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',6.94325808419768097934e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',2.76346604215456648212e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/south/miou',3.91644522144522166939e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',6.8061538461538462208e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',4.94318181818181823228e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/miou',3.57600996511465207827e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/iou/ground',6.87470596517576360007e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',3.85332393016819207964e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/block/north',3.23557470878408248715e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('test/block/south',3.91644522144522166939e-01,1798885550601,'10f82a5c05f24f46bca6d692b1b8925e',1,0);
INSERT INTO "metrics" VALUES('epoch',2.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('rate',4.99999999999999923672e-03,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('time/train_s',3.26707859999260108452e-02,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('time/val_s',2.77121899989651865325e-03,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('time/test_s',5.29078499994284356944e-03,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.20155706000105055863e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/home/miou',4.59250527258602436742e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.34491315136476474734e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0053475935828877,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',6.37912673056443058072e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/miou',4.59250527258602436742e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.34491315136476474734e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0053475935828877,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',6.37912673056443058072e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.34491315136476474734e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0053475935828877,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',6.37912673056443058072e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('train/loss',7.98515468835830688476e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.74688085300552897738e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',8.49375459221160866718e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.74688796680497882007e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/miou',4.74688085300552897738e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/iou/ground',8.49375459221160866718e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.74688796680497882007e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/block/ground',8.49375459221160866718e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.74688796680497882007e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('val/loss',5.96164186795552608622e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.3976481881449486222e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.19294456443484531149e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',0.5,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.7205733252222542573e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.7019498607242342647e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',6.45977011494252906231e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.55911075668360143975e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/iou/ground',7.94744721257953923299e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.72988505747126453115e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/block/north',4.3976481881449486222e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('test/block/south',4.7205733252222542573e-01,1798885550661,'10f82a5c05f24f46bca6d692b1b8925e',2,0);
INSERT INTO "metrics" VALUES('system/memory_pct',1.8468478907903460584e+00,1798885550715,'10f82a5c05f24f46bca6d692b1b8925e',0,0);
INSERT INTO "metrics" VALUES('system/host_mb',445.140625,1798885550715,'10f82a5c05f24f46bca6d692b1b8925e',0,0);
INSERT INTO "metrics" VALUES('epoch',3.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('rate',8.63143305510922142706e-04,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('time/train_s',3.08658199999172211391e-02,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('time/val_s',2.81247599991729657631e-03,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('time/test_s',5.18915399993602477479e-03,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.59023155999875598354e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/home/miou',5.32314965583628674217e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',8.42681258549931588852e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',7.93650793650793606737e-03,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',7.46327130264446636509e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/miou',5.32314965583628674217e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/iou/ground',8.42681258549931588852e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/iou/building',7.93650793650793606737e-03,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',7.46327130264446636509e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/block/ground',8.42681258549931588852e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/block/building',7.93650793650793606737e-03,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',7.46327130264446636509e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('train/loss',6.61065357923507734838e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.85172771285643789074e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.869172932330827,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.86345381526104381109e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/miou',4.85172771285643789074e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.869172932330827,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.86345381526104381109e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.869172932330827,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.86345381526104381109e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('val/loss',5.77873359123865726338e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/north/miou',0.461729242979243,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.46726190476190465616e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',5.38461538461538435917e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.76203836367256883033e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.82731776362349584985e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',6.4587973273942089758e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/miou',4.68966539673249971365e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/iou/ground',0.81472898341927,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.92170635600479666749e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/block/north',0.461729242979243,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('test/block/south',4.76203836367256883033e-01,1798885550717,'10f82a5c05f24f46bca6d692b1b8925e',3,0);
INSERT INTO "metrics" VALUES('format',1.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('parameters',275.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('epochs',3.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('best_epoch',3.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/total_s',1.59023155999875598354e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/best_s',1.59023155999875598354e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/step_ms',1.98539400003028276842e+00,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/compile_s',6.90087987999959295848e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/train_s',9.67086020000351709313e-02,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/val_s',2.10677409997970244148e-02,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/test_s',0.0412468130000434,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('memory/mean_mb',445.140625,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('memory/peak_mb',445.140625,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('memory/mean_pct',1.8468478907903460584e+00,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('memory/peak_pct',1.8468478907903460584e+00,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.41066338382172962173e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',8.59922178988326901816e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',4.63276836158192095727e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/miou',4.41066338382172962173e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/iou/ground',8.59922178988326901816e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',4.63276836158192095727e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/block/ground',8.59922178988326901816e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',4.63276836158192095727e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.44468802849038502333e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.77654196157735100314e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',4.55752212389380517709e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.99393939393939445547e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',8.18181818181818232282e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',0.68,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/miou',0.471931371121489,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.47918007169776721809e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.67876106194690311035e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/block/north',4.44468802849038502333e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('test/block/south',4.99393939393939445547e-01,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/final_s',4.48601110001618508249e-02,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('time/prepare_s',1.55822499998521379893e-02,1798885551422,'10f82a5c05f24f46bca6d692b1b8925e',4,0);
INSERT INTO "metrics" VALUES('val/miou',4.43533454251031133974e-01,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.61078917960105694184e-01,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('trials/complete',2.0,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('trials/pruned',0.0,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('trials/fail',0.0,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('best_trial',0.0,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('epochs',6.0,1798885552481,'74fadb2091454e0c81df3a2959c28b99',2,0);
INSERT INTO "metrics" VALUES('epoch',1.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('rate',8.47087526044512477418e-03,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('time/train_s',3.31226829998740868177e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('time/val_s',1.55420250000588566763e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('time/test_s',3.02434419998007797403e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',7.89081499997337232343e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/home/miou',2.68560764342363256229e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',5.25827280064568247652e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',9.76163450624290551793e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',1.82238667900092493612e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/miou',2.68560764342363256229e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/iou/ground',5.25827280064568247652e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/iou/building',9.76163450624290551793e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',1.82238667900092493612e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/block/ground',5.25827280064568247652e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/block/building',9.76163450624290551793e-02,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',1.82238667900092493612e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('train/loss',9.94319701194763205798e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/home/miou',0.342084134834822,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',7.07156927117531197701e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',3.19095477386934667229e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/miou',0.342084134834822,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/iou/ground',7.07156927117531197701e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',3.19095477386934667229e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/block/ground',7.07156927117531197701e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',3.19095477386934667229e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('val/loss',7.77211636304855346679e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/north/miou',3.20862185088968632218e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',6.92055154300722286109e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',2.70531400966183555034e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/south/miou',4.22184711839884208028e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.0291777188328907755e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',5.63636363636363602047e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/miou',3.71523448464426420123e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/iou/ground',6.97486463092005681829e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',4.17083882301273578541e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/block/north',3.20862185088968632218e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('test/block/south',4.22184711839884208028e-01,1798885552894,'4a8ba643477c4df2b5f21eaa5935df59',1,0);
INSERT INTO "metrics" VALUES('epoch',2.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('rate',4.99999999999999923672e-03,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('time/train_s',3.16577659998529270524e-02,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('time/val_s',2.82133299992892716545e-03,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('time/test_s',0.00526312300007703,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('time/elapsed_s',1.18650371999592607608e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/home/miou',4.69805836879818361495e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/ground',7.48966087675765113118e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/home/iou/vegetation',6.60451422963689860345e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/miou',4.69805836879818361495e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/iou/ground',7.48966087675765113118e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/iou/vegetation',6.60451422963689860345e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/block/ground',7.48966087675765113118e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/block/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/block/vegetation',6.60451422963689860345e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('train/loss',7.9884535074234008789e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/home/miou',4.57940941739824414202e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/ground',0.859537110933759,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/home/iou/vegetation',5.14285714285714234961e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/miou',4.57940941739824414202e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/iou/ground',0.859537110933759,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/iou/vegetation',5.14285714285714234961e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/block/ground',0.859537110933759,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/block/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/block/vegetation',5.14285714285714234961e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('val/loss',6.44398758808771732198e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/north/miou',4.43530950178871119504e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/ground',8.14528593508500819986e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/north/iou/vegetation',5.16064257028112427505e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/south/miou',0.484350713293912,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/ground',7.89277736411020058859e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/south/iou/vegetation',6.63774403470715812503e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/miou',4.63940831736391556816e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/iou/ground',8.01903164959760439423e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/iou/building',0.0,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/iou/vegetation',5.89919330249414120004e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/block/north',4.43530950178871119504e-01,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('test/block/south',0.484350713293912,1798885552941,'4a8ba643477c4df2b5f21eaa5935df59',2,0);
INSERT INTO "metrics" VALUES('system/memory_pct',2.93478579718285859101e+00,1798885552958,'4a8ba643477c4df2b5f21eaa5935df59',0,0);
INSERT INTO "metrics" VALUES('system/host_mb',707.36328125,1798885552958,'4a8ba643477c4df2b5f21eaa5935df59',0,0);
CREATE TABLE "model_definitions" (
	model_definition_id VARCHAR(36) NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	secret_id VARCHAR(36), 
	provider VARCHAR(64) NOT NULL, 
	model_name VARCHAR(256) NOT NULL, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_definitions_pk PRIMARY KEY (model_definition_id), 
	CONSTRAINT fk_model_definitions_secret_id FOREIGN KEY(secret_id) REFERENCES secrets (secret_id) ON DELETE SET NULL, 
	CONSTRAINT uq_model_definitions_workspace_name UNIQUE (workspace, name)
);
CREATE TABLE "model_version_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	name VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_version_tag_pk PRIMARY KEY (workspace, "key", name, version), 
	CONSTRAINT fk_model_version_tags_model_versions FOREIGN KEY(workspace, name, version) REFERENCES model_versions (workspace, name, version) ON UPDATE CASCADE
);
CREATE TABLE "model_versions" (
	name VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	creation_time BIGINT, 
	last_updated_time BIGINT, 
	description VARCHAR(5000), 
	user_id VARCHAR(256), 
	current_stage VARCHAR(20), 
	source VARCHAR(500), 
	run_id VARCHAR(32), 
	status VARCHAR(20), 
	status_message VARCHAR(500), 
	run_link VARCHAR(500), 
	storage_location VARCHAR(500), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT model_version_pk PRIMARY KEY (workspace, name, version), 
	CONSTRAINT fk_model_versions_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON UPDATE CASCADE
);
INSERT INTO "model_versions" VALUES('town',1,1798885546504,1798885546504,NULL,NULL,'None','/home/user/survey/mlruns/1/046552bdcd4f49ca8b492324aeefe6af/artifacts/model','046552bdcd4f49ca8b492324aeefe6af','READY',NULL,NULL,'/home/user/survey/mlruns/1/046552bdcd4f49ca8b492324aeefe6af/artifacts/model','default');
CREATE TABLE online_scoring_configs (
	online_scoring_config_id VARCHAR(36) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	sample_rate FLOAT NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	filter_string TEXT, 
	CONSTRAINT online_scoring_config_pk PRIMARY KEY (online_scoring_config_id), 
	CONSTRAINT fk_online_scoring_configs_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE, 
	CONSTRAINT fk_online_scoring_configs_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id)
);
CREATE TABLE "params" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000) NOT NULL, 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT param_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid)
);
INSERT INTO "params" VALUES('model.size','quick','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.preset','quick','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.epochs','3','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.steps','10','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.batch_size','2','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.rate','0.01','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.seed','0','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.schedule','cosine','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.weight_decay','0.01','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('train.smoothing','0.05','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.sampler','radius','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.points','256','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.fill','mask','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.features','none','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.radius','25.0','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('sampling.density','0.13','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('benchmark.models','own_networks:Pointwise,own_networks:narrow','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('benchmark.seeds','0','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('data.name','data','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('data.scene','aerial','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "params" VALUES('model.name','own_networks:Pointwise','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('model.size','quick','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.preset','quick','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.epochs','3','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.steps','10','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.batch_size','2','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.rate','0.01','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.seed','0','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.schedule','cosine','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.weight_decay','0.01','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('train.smoothing','0.05','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.sampler','radius','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.points','256','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.fill','mask','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.features','none','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.radius','25.0','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('sampling.density','0.13','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('data.name','data','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('data.scene','aerial','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('hardware.name','AMD EPYC, 1 thread, 24 GB','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('hardware.memory','host','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "params" VALUES('model.name','own_networks:narrow','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('model.size','quick','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.preset','quick','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.epochs','3','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.steps','10','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.batch_size','2','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.rate','0.01','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.seed','0','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.schedule','cosine','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.weight_decay','0.01','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('train.smoothing','0.05','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.sampler','radius','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.points','256','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.fill','mask','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.features','none','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.radius','25.0','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('sampling.density','0.13','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('data.name','data','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('data.scene','aerial','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('hardware.name','AMD EPYC, 1 thread, 24 GB','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('hardware.memory','host','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "params" VALUES('model.name','own_networks:Pointwise','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('model.size','quick','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.preset','quick','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.epochs','3','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.steps','10','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.batch_size','2','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.rate','0.01','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.seed','0','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.schedule','cosine','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.weight_decay','0.01','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('train.smoothing','0.05','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sampling.sampler','radius','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sampling.points','256','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sampling.fill','mask','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sampling.features','none','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sweep.study','radii','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sweep.space','space','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sweep.objectives','accuracy','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('data.name','data','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('data.scene','aerial','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('sweep.storage','sqlite:////home/user/survey/optuna.db','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "params" VALUES('model.name','own_networks:Pointwise','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('model.size','quick','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.preset','quick','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.epochs','3','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.steps','10','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.batch_size','2','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.rate','0.01','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.seed','0','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.schedule','cosine','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.weight_decay','0.01','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('train.smoothing','0.05','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.sampler','radius','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.points','256','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.fill','mask','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.features','none','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.radius','10.0','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('sampling.density','0.815','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('data.name','data','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('data.scene','aerial','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('hardware.name','AMD EPYC, 1 thread, 24 GB','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('hardware.memory','host','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "params" VALUES('model.name','own_networks:Pointwise','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('model.size','quick','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.preset','quick','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.epochs','3','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.steps','10','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.batch_size','2','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.rate','0.01','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.seed','0','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.schedule','cosine','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.weight_decay','0.01','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('train.smoothing','0.05','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.sampler','radius','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.points','256','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.fill','mask','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.features','none','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.radius','20.0','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('sampling.density','0.204','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('data.name','data','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('data.scene','aerial','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('hardware.name','AMD EPYC, 1 thread, 24 GB','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('hardware.memory','host','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "params" VALUES('model.name','own_networks:Pointwise','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('model.size','quick','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.preset','quick','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.epochs','3','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.steps','10','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.batch_size','2','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.rate','0.01','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.seed','0','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.schedule','cosine','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.weight_decay','0.01','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('train.smoothing','0.05','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.sampler','radius','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.points','256','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.fill','mask','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.features','none','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.radius','25.0','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('sampling.density','0.13','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('data.name','data','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('data.digest','b94996c6594091c5af03b1387fff336e','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('data.split','76d054cc0613ff0b89fee4f6f0202e6a','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('data.scene','aerial','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('hardware.name','AMD EPYC, 1 thread, 24 GB','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('hardware.memory','host','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "params" VALUES('code.version','0.1.0+gf9a3f25a6790','4a8ba643477c4df2b5f21eaa5935df59');
CREATE TABLE "registered_model_aliases" (
	alias VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_alias_pk PRIMARY KEY (workspace, name, alias), 
	CONSTRAINT fk_registered_model_aliases_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON DELETE CASCADE ON UPDATE CASCADE
);
INSERT INTO "registered_model_aliases" VALUES('winner',1,'town','default');
CREATE TABLE "registered_model_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(5000), 
	name VARCHAR(256) NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_tag_pk PRIMARY KEY (workspace, "key", name), 
	CONSTRAINT fk_registered_model_tags_registered_models FOREIGN KEY(workspace, name) REFERENCES registered_models (workspace, name) ON UPDATE CASCADE
);
CREATE TABLE "registered_models" (
	name VARCHAR(256) NOT NULL, 
	creation_time BIGINT, 
	last_updated_time BIGINT, 
	description VARCHAR(5000), 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT registered_model_pk PRIMARY KEY (workspace, name)
);
INSERT INTO "registered_models" VALUES('town',1798885546484,1798885546504,NULL,'default');
CREATE TABLE review_queue_items (
	queue_id VARCHAR(36) NOT NULL, 
	item_type VARCHAR(16) NOT NULL, 
	item_id VARCHAR(50) NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	completed_by VARCHAR(250), 
	completed_time_ms BIGINT, 
	creation_time_ms BIGINT NOT NULL, 
	last_update_time_ms BIGINT NOT NULL, 
	CONSTRAINT review_queue_items_pk PRIMARY KEY (queue_id, item_id), 
	CONSTRAINT fk_review_queue_items_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queue_label_schemas (
	queue_id VARCHAR(36) NOT NULL, 
	schema_id VARCHAR(36) NOT NULL, 
	CONSTRAINT review_queue_label_schemas_pk PRIMARY KEY (queue_id, schema_id), 
	CONSTRAINT fk_review_queue_label_schemas_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queue_users (
	queue_id VARCHAR(36) NOT NULL, 
	user_id VARCHAR(250) NOT NULL, 
	CONSTRAINT review_queue_users_pk PRIMARY KEY (queue_id, user_id), 
	CONSTRAINT fk_review_queue_users_queue_id FOREIGN KEY(queue_id) REFERENCES review_queues (queue_id) ON DELETE CASCADE
);
CREATE TABLE review_queues (
	queue_id VARCHAR(36) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	queue_type VARCHAR(16) NOT NULL, 
	created_by VARCHAR(255), 
	creation_time_ms BIGINT NOT NULL, 
	last_update_time_ms BIGINT NOT NULL, 
	name_key VARCHAR(250) NOT NULL, 
	CONSTRAINT review_queues_pk PRIMARY KEY (queue_id), 
	CONSTRAINT fk_review_queues_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE, 
	CONSTRAINT uq_review_queues_experiment_name_key UNIQUE (experiment_id, name_key)
);
CREATE TABLE "runs" (
	run_uuid VARCHAR(32) NOT NULL, 
	name VARCHAR(250), 
	source_type VARCHAR(20), 
	source_name VARCHAR(500), 
	entry_point_name VARCHAR(50), 
	user_id VARCHAR(256), 
	status VARCHAR(9), 
	start_time BIGINT, 
	end_time BIGINT, 
	source_version VARCHAR(50), 
	lifecycle_stage VARCHAR(20), 
	artifact_uri VARCHAR(200), 
	experiment_id INTEGER, deleted_time BIGINT, 
	CONSTRAINT run_pk PRIMARY KEY (run_uuid), 
	CONSTRAINT source_type CHECK (source_type IN ('NOTEBOOK', 'JOB', 'LOCAL', 'UNKNOWN', 'PROJECT')), 
	CONSTRAINT runs_lifecycle_stage CHECK (lifecycle_stage IN ('active', 'deleted')), 
	FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CHECK (status IN ('SCHEDULED', 'FAILED', 'FINISHED', 'RUNNING', 'KILLED'))
);
INSERT INTO "runs" VALUES('e4eabe4d4b1c463ea9b2d6e74a25d267','benchmark data','UNKNOWN','','','user','FINISHED',1798885537731,1798885546527,'','active','/home/user/survey/mlruns/1/e4eabe4d4b1c463ea9b2d6e74a25d267/artifacts',1,NULL);
INSERT INTO "runs" VALUES('046552bdcd4f49ca8b492324aeefe6af','own_networks:Pointwise s0','UNKNOWN','','','user','FINISHED',1798885537772,1798885542630,'','active','/home/user/survey/mlruns/1/046552bdcd4f49ca8b492324aeefe6af/artifacts',1,NULL);
INSERT INTO "runs" VALUES('8cfaec4bd9064eff8d393bb1741e679c','own_networks:narrow s0','UNKNOWN','','','user','FINISHED',1798885537797,1798885544415,'','active','/home/user/survey/mlruns/1/8cfaec4bd9064eff8d393bb1741e679c/artifacts',1,NULL);
INSERT INTO "runs" VALUES('74fadb2091454e0c81df3a2959c28b99','sweep radii','UNKNOWN','','','user','FINISHED',1798885547387,1798885552481,'','active','/home/user/survey/mlruns/1/74fadb2091454e0c81df3a2959c28b99/artifacts',1,NULL);
INSERT INTO "runs" VALUES('eb7f0b97da0b4efa9f081bf064ecb83b','#0 radius=10','UNKNOWN','','','user','FINISHED',1798885547441,1798885549336,'','active','/home/user/survey/mlruns/1/eb7f0b97da0b4efa9f081bf064ecb83b/artifacts',1,NULL);
INSERT INTO "runs" VALUES('10f82a5c05f24f46bca6d692b1b8925e','#1 radius=20','UNKNOWN','','','user','FINISHED',1798885549541,1798885551422,'','active','/home/user/survey/mlruns/1/10f82a5c05f24f46bca6d692b1b8925e/artifacts',1,NULL);
INSERT INTO "runs" VALUES('4a8ba643477c4df2b5f21eaa5935df59','own_networks:Pointwise s0','UNKNOWN','','','user','KILLED',1798885552542,1798885552958,'','active','/home/user/survey/mlruns/1/4a8ba643477c4df2b5f21eaa5935df59/artifacts',1,NULL);
CREATE TABLE scheduler_leases (
	lease_key VARCHAR(255) NOT NULL, 
	acquired_at BIGINT NOT NULL, 
	ttl_seconds INTEGER NOT NULL, 
	CONSTRAINT scheduler_leases_pk PRIMARY KEY (lease_key)
);
CREATE TABLE scorer_tags (
	scorer_id VARCHAR(36) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT NOT NULL, 
	CONSTRAINT scorer_tag_pk PRIMARY KEY (scorer_id, "key"), 
	CONSTRAINT fk_scorer_tags_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE
);
CREATE TABLE scorer_versions (
	scorer_id VARCHAR(36) NOT NULL, 
	scorer_version INTEGER NOT NULL, 
	serialized_scorer TEXT NOT NULL, 
	creation_time BIGINT, 
	CONSTRAINT scorer_version_pk PRIMARY KEY (scorer_id, scorer_version), 
	CONSTRAINT fk_scorer_versions_scorer_id FOREIGN KEY(scorer_id) REFERENCES scorers (scorer_id) ON DELETE CASCADE
);
CREATE TABLE scorers (
	experiment_id INTEGER NOT NULL, 
	scorer_name VARCHAR(256) NOT NULL, 
	scorer_id VARCHAR(36) NOT NULL, 
	CONSTRAINT scorer_pk PRIMARY KEY (scorer_id), 
	CONSTRAINT fk_scorers_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE "secrets" (
	secret_id VARCHAR(36) NOT NULL, 
	secret_name VARCHAR(255) NOT NULL, 
	encrypted_value BLOB NOT NULL, 
	wrapped_dek BLOB NOT NULL, 
	kek_version INTEGER NOT NULL, 
	masked_value VARCHAR(500) NOT NULL, 
	provider VARCHAR(64), 
	auth_config TEXT, 
	description TEXT, 
	created_by VARCHAR(255), 
	created_at BIGINT NOT NULL, 
	last_updated_by VARCHAR(255), 
	last_updated_at BIGINT NOT NULL, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT secrets_pk PRIMARY KEY (secret_id), 
	CONSTRAINT uq_secrets_workspace_secret_name UNIQUE (workspace, secret_name)
);
CREATE TABLE skill_aliases (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	alias VARCHAR(256) NOT NULL, 
	version INTEGER NOT NULL, 
	CONSTRAINT skill_aliases_pk PRIMARY KEY (workspace, organization, name, alias), 
	CONSTRAINT skill_aliases_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	CONSTRAINT skill_tags_pk PRIMARY KEY (workspace, organization, name, "key"), 
	CONSTRAINT skill_tags_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_version_tags (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	version INTEGER NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value TEXT, 
	CONSTRAINT skill_version_tags_pk PRIMARY KEY (workspace, organization, name, version, "key"), 
	CONSTRAINT skill_version_tags_version_fkey FOREIGN KEY(workspace, organization, name, version) REFERENCES skill_versions (workspace, organization, name, version) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skill_versions (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	version INTEGER NOT NULL, 
	source_type VARCHAR(20), 
	source VARCHAR(2048), 
	ref VARCHAR(2048), 
	subpath VARCHAR(2048), 
	digest VARCHAR(64), 
	status VARCHAR(20) DEFAULT 'active' NOT NULL, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT skill_versions_pk PRIMARY KEY (workspace, organization, name, version), 
	CONSTRAINT skill_versions_skill_fkey FOREIGN KEY(workspace, organization, name) REFERENCES skills (workspace, organization, name) ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE TABLE skills (
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	organization VARCHAR(64) DEFAULT '' NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	description TEXT, 
	icons JSON, 
	search_text TEXT, 
	created_by VARCHAR(256), 
	last_updated_by VARCHAR(256), 
	created_at BIGINT NOT NULL, 
	last_updated_at BIGINT NOT NULL, 
	CONSTRAINT skills_pk PRIMARY KEY (workspace, organization, name)
);
CREATE TABLE span_metrics (
	trace_id VARCHAR(50) NOT NULL, 
	span_id VARCHAR(50) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT, 
	CONSTRAINT span_metrics_pk PRIMARY KEY (trace_id, span_id, "key"), 
	CONSTRAINT fk_span_metrics_span FOREIGN KEY(trace_id, span_id) REFERENCES spans (trace_id, span_id) ON DELETE CASCADE
);
CREATE TABLE "spans" (
	trace_id VARCHAR(50) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	span_id VARCHAR(50) NOT NULL, 
	parent_span_id VARCHAR(50), 
	name TEXT, 
	type VARCHAR(500), 
	status VARCHAR(50) NOT NULL, 
	start_time_unix_nano BIGINT NOT NULL, 
	end_time_unix_nano BIGINT, 
	duration_ns BIGINT GENERATED ALWAYS AS (end_time_unix_nano - start_time_unix_nano) STORED, 
	content TEXT NOT NULL, 
	input_cost FLOAT, 
	output_cost FLOAT, 
	total_cost FLOAT, 
	model_name VARCHAR(500), 
	model_provider VARCHAR(500), 
	CONSTRAINT spans_pk PRIMARY KEY (trace_id, span_id), 
	CONSTRAINT fk_spans_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id), 
	CONSTRAINT fk_spans_trace_id FOREIGN KEY(trace_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE sql_assessment_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	CONSTRAINT sql_assessment_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_span_cost_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	model_name VARCHAR(500), 
	model_provider VARCHAR(500), 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	CONSTRAINT sql_span_cost_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_trace_metric_daily_rollups (
	id INTEGER NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	metric_name VARCHAR(250) NOT NULL, 
	grouping_set VARCHAR(50) NOT NULL, 
	trace_status VARCHAR(50), 
	sample_count BIGINT NOT NULL, 
	sum_value FLOAT, 
	min_value FLOAT, 
	max_value FLOAT, 
	p50_value FLOAT, 
	p90_value FLOAT, 
	p99_value FLOAT, 
	CONSTRAINT sql_trace_metric_daily_rollups_pk PRIMARY KEY (id)
);
CREATE TABLE sql_trace_rollup_rebuild_queue (
	experiment_id INTEGER NOT NULL, 
	rollup_day DATE NOT NULL, 
	rollup_family VARCHAR(50) NOT NULL, 
	CONSTRAINT sql_trace_rollup_rebuild_queue_pk PRIMARY KEY (experiment_id, rollup_day, rollup_family)
);
CREATE TABLE "tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	run_uuid VARCHAR(32) NOT NULL, 
	CONSTRAINT tag_pk PRIMARY KEY ("key", run_uuid), 
	FOREIGN KEY(run_uuid) REFERENCES runs (run_uuid)
);
INSERT INTO "tags" VALUES('pointrank.kind','benchmark','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.format','1','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank benchmark','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('mlflow.user','user','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.cell','e9ecb207923223ba58c083cc86aa668e','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('mlflow.runName','benchmark data','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885538','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.kind','train','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('pointrank.format','1','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank train','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('mlflow.user','user','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('pointrank.cell','2403f5a650f3a66cf2ea9542b8ea469a','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('mlflow.parentRunId','e4eabe4d4b1c463ea9b2d6e74a25d267','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('mlflow.runName','own_networks:Pointwise s0','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('pointrank.kind','train','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('pointrank.format','1','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank train','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('mlflow.user','user','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('pointrank.cell','13a613e538c20d4a67b95dec5147312a','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('mlflow.parentRunId','e4eabe4d4b1c463ea9b2d6e74a25d267','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('mlflow.runName','own_networks:narrow s0','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885541','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('pointrank.complete','true','046552bdcd4f49ca8b492324aeefe6af');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885543','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('pointrank.complete','true','8cfaec4bd9064eff8d393bb1741e679c');
INSERT INTO "tags" VALUES('benchmark.winner','046552bdcd4f49ca8b492324aeefe6af','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('mlflow.note.content','[Report](#/experiments/1/runs/e4eabe4d4b1c463ea9b2d6e74a25d267/artifacts/report.html?workflowType=machine_learning) · [Runs side by side](#/compare-runs?runs=%5B%22046552bdcd4f49ca8b492324aeefe6af%22%2C%228cfaec4bd9064eff8d393bb1741e679c%22%5D&experiments=%5B%221%22%5D&workflowType=machine_learning) · [val/miou](#/metric?runs=%5B%22046552bdcd4f49ca8b492324aeefe6af%22%2C%228cfaec4bd9064eff8d393bb1741e679c%22%5D&metric=%22val/miou%22&experiments=%5B%221%22%5D&plot_metric_keys=%5B%22val/miou%22%5D&workflowType=machine_learning&x_axis=step) · [test/miou](#/metric?runs=%5B%22046552bdcd4f49ca8b492324aeefe6af%22%2C%228cfaec4bd9064eff8d393bb1741e679c%22%5D&metric=%22test/miou%22&experiments=%5B%221%22%5D&plot_metric_keys=%5B%22test/miou%22%5D&workflowType=machine_learning&x_axis=step) · [train/loss](#/metric?runs=%5B%22046552bdcd4f49ca8b492324aeefe6af%22%2C%228cfaec4bd9064eff8d393bb1741e679c%22%5D&metric=%22train/loss%22&experiments=%5B%221%22%5D&plot_metric_keys=%5B%22train/loss%22%5D&workflowType=machine_learning&x_axis=step) · [system/memory_pct](#/metric?runs=%5B%22046552bdcd4f49ca8b492324aeefe6af%22%2C%228cfaec4bd9064eff8d393bb1741e679c%22%5D&metric=%22system/memory_pct%22&experiments=%5B%221%22%5D&plot_metric_keys=%5B%22system/memory_pct%22%5D&workflowType=machine_learning&x_axis=step)','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('benchmark.registered','models:/town/1','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.complete','true','e4eabe4d4b1c463ea9b2d6e74a25d267');
INSERT INTO "tags" VALUES('pointrank.kind','sweep','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.format','1','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank sweep','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('mlflow.user','user','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('optuna.study','radii','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.cell','1d4f24071b5b45eeab8d5063ed98dbf8','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('mlflow.runName','sweep radii','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885547','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.kind','train','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('pointrank.format','1','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank train','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('mlflow.user','user','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('optuna.study','radii','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('optuna.trial','0','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('pointrank.cell','ba303359f4c1458c6750e7d685bf45d2','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('mlflow.parentRunId','74fadb2091454e0c81df3a2959c28b99','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('mlflow.runName','#0 radius=10','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885547','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('pointrank.complete','true','eb7f0b97da0b4efa9f081bf064ecb83b');
INSERT INTO "tags" VALUES('pointrank.kind','train','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('pointrank.format','1','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank train','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('mlflow.user','user','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('optuna.study','radii','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('optuna.trial','1','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('pointrank.cell','5463d73b90dd514211643d494302ba58','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('mlflow.parentRunId','74fadb2091454e0c81df3a2959c28b99','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('mlflow.runName','#1 radius=20','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885550','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('pointrank.complete','true','10f82a5c05f24f46bca6d692b1b8925e');
INSERT INTO "tags" VALUES('sweep.best_run','eb7f0b97da0b4efa9f081bf064ecb83b','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('sweep.best_setting','radius=10','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.complete','true','74fadb2091454e0c81df3a2959c28b99');
INSERT INTO "tags" VALUES('pointrank.kind','train','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('pointrank.format','1','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('mlflow.source.name','pointrank train','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('mlflow.user','user','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('mlflow.runName','own_networks:Pointwise s0','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('pointrank.heartbeat','1798885553','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('pointrank.cell','2403f5a650f3a66cf2ea9542b8ea469a','4a8ba643477c4df2b5f21eaa5935df59');
INSERT INTO "tags" VALUES('pointrank.error','Interrupted.','4a8ba643477c4df2b5f21eaa5935df59');
CREATE TABLE "trace_info" (
	request_id VARCHAR(50) NOT NULL, 
	experiment_id INTEGER NOT NULL, 
	timestamp_ms BIGINT NOT NULL, 
	execution_time_ms BIGINT, 
	status VARCHAR(50) NOT NULL, 
	client_request_id VARCHAR(50), 
	request_preview VARCHAR(1000), 
	response_preview VARCHAR(1000), 
	db_payload_generation INTEGER DEFAULT '0' NOT NULL, trace_name VARCHAR(4096), session_id VARCHAR(250), input_tokens BIGINT, output_tokens BIGINT, total_tokens BIGINT, cache_read_input_tokens BIGINT, cache_creation_input_tokens BIGINT, cache_creation_input_tokens_above_1hr BIGINT, input_cost FLOAT, output_cost FLOAT, total_cost FLOAT, 
	CONSTRAINT trace_info_pk PRIMARY KEY (request_id), 
	CONSTRAINT fk_trace_info_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiments (experiment_id) ON DELETE CASCADE
);
CREATE TABLE trace_metrics (
	request_id VARCHAR(50) NOT NULL, 
	"key" VARCHAR(250) NOT NULL, 
	value FLOAT, 
	CONSTRAINT trace_metrics_pk PRIMARY KEY (request_id, "key"), 
	CONSTRAINT fk_trace_metrics_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE "trace_request_metadata" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	request_id VARCHAR(50) NOT NULL, 
	CONSTRAINT trace_request_metadata_pk PRIMARY KEY ("key", request_id), 
	CONSTRAINT fk_trace_request_metadata_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE "trace_tags" (
	"key" VARCHAR(250) NOT NULL, 
	value VARCHAR(8000), 
	request_id VARCHAR(50) NOT NULL, 
	CONSTRAINT trace_tag_pk PRIMARY KEY ("key", request_id), 
	CONSTRAINT fk_trace_tags_request_id FOREIGN KEY(request_id) REFERENCES trace_info (request_id) ON DELETE CASCADE
);
CREATE TABLE webhook_events (
	webhook_id VARCHAR(256) NOT NULL, 
	entity VARCHAR(50) NOT NULL, 
	action VARCHAR(50) NOT NULL, 
	CONSTRAINT webhook_event_pk PRIMARY KEY (webhook_id, entity, action), 
	FOREIGN KEY(webhook_id) REFERENCES webhooks (webhook_id) ON DELETE cascade
);
CREATE TABLE "webhooks" (
	webhook_id VARCHAR(256) NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	description VARCHAR(1000), 
	url VARCHAR(500) NOT NULL, 
	status VARCHAR(20) DEFAULT 'ACTIVE' NOT NULL, 
	secret VARCHAR(1000), 
	creation_timestamp BIGINT, 
	last_updated_timestamp BIGINT, 
	deleted_timestamp BIGINT, 
	workspace VARCHAR(63) DEFAULT 'default' NOT NULL, 
	CONSTRAINT webhook_pk PRIMARY KEY (webhook_id)
);
CREATE TABLE workspaces (
	name VARCHAR(63) NOT NULL, 
	description TEXT, 
	default_artifact_root TEXT, trace_archival_location TEXT, trace_archival_retention VARCHAR(32), 
	CONSTRAINT workspaces_pk PRIMARY KEY (name)
);
INSERT INTO "workspaces" VALUES('default','Default workspace for legacy resources',NULL,NULL,NULL);
CREATE INDEX index_metrics_run_uuid ON metrics (run_uuid);
CREATE INDEX index_latest_metrics_run_uuid ON latest_metrics (run_uuid);
CREATE INDEX index_inputs_destination_type_destination_id_source_type ON inputs (destination_type, destination_id, source_type);
CREATE INDEX index_inputs_input_uuid ON inputs (input_uuid);
CREATE INDEX index_params_run_uuid ON params (run_uuid);
CREATE INDEX index_trace_tags_request_id ON trace_tags (request_id);
CREATE INDEX index_trace_request_metadata_request_id ON trace_request_metadata (request_id);
CREATE INDEX index_tags_run_uuid ON tags (run_uuid);
CREATE INDEX index_datasets_dataset_uuid ON datasets (dataset_uuid);
CREATE INDEX index_datasets_experiment_id_dataset_source_type ON datasets (experiment_id, dataset_source_type);
CREATE INDEX index_logged_model_metrics_model_id ON logged_model_metrics (model_id);
CREATE INDEX index_entity_associations_association_id ON entity_associations (association_id);
CREATE INDEX index_entity_associations_reverse_lookup ON entity_associations (destination_type, destination_id, source_type, source_id);
CREATE INDEX idx_webhook_events_entity ON webhook_events (entity);
CREATE INDEX idx_webhook_events_action ON webhook_events (action);
CREATE INDEX idx_webhook_events_entity_action ON webhook_events (entity, action);
CREATE UNIQUE INDEX index_scorers_experiment_id_scorer_name ON scorers (experiment_id, scorer_name);
CREATE INDEX index_scorer_versions_scorer_id ON scorer_versions (scorer_id);
CREATE INDEX index_evaluation_dataset_tags_dataset_id ON evaluation_dataset_tags (dataset_id);
CREATE INDEX index_evaluation_dataset_records_dataset_id ON evaluation_dataset_records (dataset_id);
CREATE INDEX index_endpoint_model_mappings_endpoint_id ON endpoint_model_mappings (endpoint_id);
CREATE INDEX index_endpoint_model_mappings_model_definition_id ON endpoint_model_mappings (model_definition_id);
CREATE INDEX index_endpoint_tags_endpoint_id ON endpoint_tags (endpoint_id);
CREATE INDEX index_trace_metrics_request_id ON trace_metrics (request_id);
CREATE UNIQUE INDEX unique_endpoint_model_linkage_mapping ON endpoint_model_mappings (endpoint_id, model_definition_id, linkage_type);
CREATE INDEX index_span_metrics_trace_id_span_id ON span_metrics (trace_id, span_id);
CREATE INDEX index_evaluation_datasets_name ON evaluation_datasets (name);
CREATE INDEX index_evaluation_datasets_created_time ON evaluation_datasets (created_time);
CREATE INDEX idx_webhooks_name ON webhooks (name);
CREATE INDEX idx_webhooks_status ON webhooks (status);
CREATE TRIGGER prevent_secrets_aad_mutation
BEFORE UPDATE ON secrets
FOR EACH ROW
WHEN OLD.secret_id != NEW.secret_id OR OLD.secret_name != NEW.secret_name
BEGIN
    SELECT RAISE(ABORT, 'secret_id and secret_name are immutable (used as AAD in encryption)');
END;
CREATE INDEX index_model_definitions_secret_id ON model_definitions (secret_id);
CREATE INDEX index_model_definitions_provider ON model_definitions (provider);
CREATE INDEX index_jobs_name_status_creation_time ON jobs (job_name, workspace, status, creation_time);
CREATE INDEX idx_experiments_workspace ON experiments (workspace);
CREATE INDEX idx_registered_models_workspace ON registered_models (workspace);
CREATE INDEX idx_experiments_workspace_creation_time ON experiments (workspace, creation_time);
CREATE INDEX idx_evaluation_datasets_workspace ON evaluation_datasets (workspace);
CREATE INDEX idx_webhooks_workspace ON webhooks (workspace);
CREATE INDEX idx_secrets_workspace ON secrets (workspace);
CREATE INDEX idx_endpoints_workspace ON endpoints (workspace);
CREATE INDEX idx_model_definitions_workspace ON model_definitions (workspace);
CREATE INDEX idx_budget_policies_workspace ON budget_policies (workspace);
CREATE INDEX index_issues_experiment_id ON issues (experiment_id);
CREATE INDEX index_issues_source_run_id ON issues (source_run_id);
CREATE INDEX index_issues_status ON issues (status);
CREATE INDEX index_metrics_run_uuid_key_step ON metrics (run_uuid, "key", step);
CREATE INDEX idx_guardrails_workspace ON guardrails (workspace);
CREATE INDEX idx_guardrails_scorer ON guardrails (scorer_id, scorer_version);
CREATE INDEX idx_guardrail_configs_endpoint_id ON guardrail_configs (endpoint_id);
CREATE INDEX idx_guardrail_configs_guardrail_id ON guardrail_configs (guardrail_id);
CREATE INDEX idx_model_version_tags_workspace_name_version ON model_version_tags (workspace, name, version);
CREATE INDEX idx_registered_model_tags_workspace_name ON registered_model_tags (workspace, name);
CREATE INDEX index_label_schemas_experiment_id ON label_schemas (experiment_id);
CREATE INDEX index_review_queues_experiment_id ON review_queues (experiment_id);
CREATE INDEX index_review_queue_users_user_id ON review_queue_users (user_id);
CREATE INDEX index_review_queue_items_queue_id_status ON review_queue_items (queue_id, status);
CREATE INDEX index_review_queue_items_item_id ON review_queue_items (item_id);
CREATE INDEX index_review_queue_label_schemas_schema_id ON review_queue_label_schemas (schema_id);
CREATE INDEX idx_mcp_server_versions_latest ON mcp_server_versions (workspace, name, status, version_major DESC, version_minor DESC, version_patch DESC);
CREATE INDEX ix_mcp_access_endpoints_server_name ON mcp_access_endpoints (workspace, server_name);
CREATE INDEX ix_mcp_access_endpoints_version ON mcp_access_endpoints (workspace, server_name, server_version);
CREATE INDEX ix_mcp_access_endpoints_alias ON mcp_access_endpoints (workspace, server_name, server_alias);
CREATE INDEX idx_budget_policies_target_value ON budget_policies (target_value);
CREATE INDEX index_trace_info_experiment_id_timestamp_ms ON trace_info (experiment_id, timestamp_ms);
CREATE INDEX index_trace_info_timestamp_ms_request_id ON trace_info (timestamp_ms, request_id);
CREATE INDEX index_assessments_assessment_type ON assessments (assessment_type);
CREATE INDEX index_assessments_trace_id_created_timestamp ON assessments (trace_id, created_timestamp);
CREATE INDEX index_assessments_last_updated_timestamp ON assessments (last_updated_timestamp);
CREATE INDEX index_assessments_run_id_created_timestamp ON assessments (run_id, created_timestamp);
CREATE INDEX index_spans_experiment_id_duration ON spans (experiment_id, duration_ns);
CREATE INDEX index_spans_experiment_id_start_time ON spans (experiment_id, start_time_unix_nano);
CREATE INDEX index_spans_experiment_id_status_type ON spans (experiment_id, status, type);
CREATE INDEX index_spans_experiment_id_type_status ON spans (experiment_id, type, status);
CREATE INDEX index_trace_info_experiment_id_session_id ON trace_info (experiment_id, session_id);
CREATE INDEX idx_trace_rollups_lookup ON sql_trace_metric_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set, trace_status);
CREATE INDEX idx_span_cost_rollups_lookup ON sql_span_cost_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set, model_name, model_provider);
CREATE INDEX idx_assessment_rollups_lookup ON sql_assessment_daily_rollups (experiment_id, rollup_day, metric_name, grouping_set);
CREATE INDEX idx_spans_cost_trace_time_cover ON spans (trace_id, start_time_unix_nano);
CREATE INDEX idx_spans_cost_exp_time_cover ON spans (experiment_id, start_time_unix_nano);
CREATE INDEX idx_assessments_exp_trace_ts ON assessments (experiment_id, trace_timestamp_ms);
CREATE INDEX idx_assessments_exp_trace_ts_name ON assessments (experiment_id, trace_timestamp_ms, name);
CREATE INDEX idx_assessments_exp_name_valid ON assessments (experiment_id, name, valid);
CREATE INDEX index_job_locks_job_id ON job_locks (job_id);
CREATE INDEX index_jobs_status_lease_expires_at ON jobs (status, lease_expires_at);
CREATE INDEX ix_skill_versions_latest_lookup ON skill_versions (workspace, organization, name, status, version);
CREATE INDEX ix_skill_versions_digest ON skill_versions (workspace, organization, name, digest);
CREATE INDEX index_issues_experiment_last_seen ON issues (experiment_id, last_seen_timestamp);
CREATE INDEX index_issues_experiment_updated ON issues (experiment_id, last_updated_timestamp);
CREATE INDEX index_issue_categories_hash ON issue_categories (category_hash);
COMMIT;
