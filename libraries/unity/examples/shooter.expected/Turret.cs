using UnityEngine;

namespace Shooter
{
    [DisallowMultipleComponent]
    public class Turret : MonoBehaviour
    {
        [SerializeField] private Transform target;
        [SerializeField] private GameObject shell;
        private float _timer;

        private void Update()
        {
            if (target != null)
            {
                transform.LookAt(target);
            }
            _timer += Time.deltaTime;
            if (_timer >= 2)
            {
                _timer = 0f;
                Instantiate(shell, transform.position, transform.rotation);
            }
        }
    }
}
