apiVersion: 1
providers:
  - name: Doorbuster
    type: file
    options:
      path: $DASHBOARDS_FOLDER
